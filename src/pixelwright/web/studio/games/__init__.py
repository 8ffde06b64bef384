"""The Games half of the studio: from the page's messages to `game/watch`, and back."""
