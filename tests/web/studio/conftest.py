from tests.web.studio.browser import chromium, pages

__all__ = ["chromium", "pages"]
