"""An emulated WLED matrix, which follows the firmware's source. No device was tried."""
