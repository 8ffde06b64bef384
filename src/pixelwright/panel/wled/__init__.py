"""WLED matrices: frames go over DDP, and all else over the JSON API."""
