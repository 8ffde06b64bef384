"""Text: three faces, a fallback for CJK and Hangul, layout and painting."""
