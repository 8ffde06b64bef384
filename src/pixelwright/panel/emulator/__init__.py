"""What the emulated displays share: their port, and the page that shows them."""
