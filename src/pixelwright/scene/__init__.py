"""Pure drawing: fonts, icons, themes, elements, motion and compositing."""
