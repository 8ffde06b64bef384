"""Chromium's switches, by purpose. Those that shut off the network are in isolation.py."""

import os

# Nothing runs but the page.
QUIET = (
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-field-trial-config",
    "--disable-features=MediaRouter,DialMediaRouteProvider,OptimizationHints,Translate,"
    "WebRtcHideLocalIpsWithMdns,PaintHolding,SpareRendererForSitePerProcess,"
    # In a process of its own, a frame would be neither heard nor waited for.
    "IsolateSandboxedIframes,"
    # A full browser would load its address bar's pages for every window.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton",
    "--mute-audio",
    # Without these two, the desktop asks for the keyring's password.
    "--password-store=basic",
    "--use-mock-keychain",
    # Chromium refuses to sandbox itself as root.
    *(("--no-sandbox",) if hasattr(os, "geteuid") and os.geteuid() == 0 else ()),
)

# The user's graphics card and its driver stay out of it.
SOFTWARE_WEBGL = ("--use-angle=swiftshader", "--enable-unsafe-swiftshader")

# The same page gives the same bytes, run after run and by either capture method.
REPEATABLE = (
    "--disable-partial-raster",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    "--disable-lcd-text",
    "--disable-gpu-rasterization",
    "--disable-gpu",
    "--force-color-profile=srgb",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
)

BEGIN_FRAME = (
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-threaded-scrolling",
    "--disable-image-animation-resync",
)

# A screenshot waits for a frame drawn after it was asked for, and for nothing more.
SCREENSHOT = ("--enable-features=CDPScreenshotNewSurface",)
UNPACED = ("--disable-frame-rate-limit", "--disable-gpu-vsync")
