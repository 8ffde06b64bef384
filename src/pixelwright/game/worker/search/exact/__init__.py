"""The search that proves: it tries every input in every state."""
