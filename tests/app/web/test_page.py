"""The page, as a student uses it."""

from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from browser import MODELS, SITE, PageWindow, serving
from playwright.sync_api import Browser, Page

NETWORK = (
    "model = nn.Sequential(nn.Conv2d(3, 8, 5), nn.Flatten(), nn.Linear(6272, 10))\nmodel(torch.rand(1, 3, 32, 32))"
)


def paste(window: PageWindow, text: str) -> None:
    window.page.evaluate("text => navigator.clipboard.writeText(text)", text)
    window.press("Control+v")


def test_a_size_breaks_a_model_and_the_graph_downloads(window: PageWindow) -> None:
    window.open(MODELS / "unet.onnx")
    window.fill("H", "250", "Inputs")
    window.shows("Concat joins 30 and 31", "Problems")
    picture = window.download("File", "Export graph as SVG…")
    assert picture.name == "unet-graph.svg"
    assert "pool4" in "".join(ElementTree.parse(picture).getroot().itertext())
    window.shows("Downloaded unet-graph.svg", "Messages")


def test_resizes_are_compared_and_saved_in_the_format_that_is_named(window: PageWindow) -> None:
    window.choose("Samples", "Cat")
    window.click("Libraries")
    window.shows("pillow:bilinear", "Panes")
    window.shows("PSNR")
    window.choose("File", "Save the result…")
    with window.page.expect_download() as coming:
        window.page.fill("#answer", "small.npy")
        window.page.keyboard.press("Enter")
    assert Path(coming.value.path()).read_bytes().startswith(b"\x93NUMPY")
    # The keyboard is the window's again.
    window.press("Control+3")
    window.find("Shape")


def test_two_models_are_run_and_compared(window: PageWindow) -> None:
    window.drop(MODELS / "digits.onnx", MODELS / "digits" / "port.keras")
    window.shows("height and width are swapped")


def test_a_lesson_is_stepped_through(new_page: Callable[..., Page], site: str) -> None:
    window = PageWindow(new_page(), site + "?lesson=3")
    for step in range(1, 7):
        window.shows(f"Step {step} of 6")
        assert not window.texts("Messages")
        if any(seen.name == "Answer" for seen in window.screen):
            window.click("Answer")
        window.press("PageDown")


def test_the_first_picture_takes_little_and_the_large_font_comes_when_needed(new_page: Callable[..., Page]) -> None:
    asked: list[str] = []
    with serving(SITE, asked) as site:
        window = PageWindow(new_page(), site + "?sample=unet")
        window.shows("pool1")
        files = {SITE / (path.partition("?")[0][1:] or "index.html") for path in asked}
        assert sum(file.stat().st_size for file in files) <= 8_000_000
        window.click("Search")
        window.page.keyboard.insert_text("卷积")
        window.shows("卷积")
        assert "/fonts/wqy-microhei.ttc" in asked


def test_nothing_is_drawn_while_idle(new_page: Callable[..., Page], site: str) -> None:
    window = PageWindow(new_page(), site + "?sample=unet")
    window.shows("pool1")
    window.pause(1)
    window.is_at_rest()
    before = window.wakes
    window.pause(1.5)
    assert window.is_at_rest() and window.wakes == before


def test_settings_are_kept(window: PageWindow, site: str) -> None:
    window.choose("View", "150%")
    large = window.find("File").box
    assert PageWindow(window.page, site).find("File").box == large


def test_the_window_follows_the_page_and_its_pixels(new_page: Callable[..., Page], site: str) -> None:
    window = PageWindow(new_page(device_scale_factor=2), site)
    assert window.find("Menu bar").box[2:] == [2550, 80]
    window.page.set_viewport_size({"width": 900, "height": 600})
    window.wait_until(lambda: window.find("Menu bar").box[2] == 1790, "the window kept its width")
    window.click("Convolution arithmetic")
    window.shows("Step 1 of 9")


def test_text_is_pasted_and_copied_and_leaving_it_unsaved_asks(window: PageWindow) -> None:
    window.click("Shapes")
    paste(window, NETWORK)
    window.shows("1×10")
    window.click("Copy the text")
    assert NETWORK in window.page.evaluate("navigator.clipboard.readText()")
    # A menu has no paste event to go by.
    window.page.evaluate("navigator.clipboard.writeText('model = nn.Sequential(nn.Linear(7, 13))')")
    window.choose("File", "Paste network")
    window.shows("nn.Linear(7, 13)")
    window.click("ReLU")
    with window.page.expect_event("dialog") as asked:
        window.page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"


def test_a_finger_taps_pans_pinches_and_scrolls(new_page: Callable[..., Page], site: str) -> None:
    window = PageWindow(new_page(has_touch=True, viewport={"width": 1100, "height": 500}), site)
    session = window.page.context.new_cdp_session(window.page)

    def touch(*tracks: tuple[float, ...]) -> None:
        for kind, share in [("touchStart", 0.0), *(("touchMove", step / 5) for step in range(1, 6))]:
            points = [{"x": x + dx * share, "y": y + dy * share} for x, y, dx, dy in tracks]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        window.settle()

    touch((550, 450, 0, -400))
    touch((*window.find("U-Net").at(), 0, 0))
    top = window.find("pool1", "Canvas").box[1]
    touch((700, 400, 0, -100))
    assert abs(window.find("pool1", "Canvas").box[1] - (top - 100)) <= 5
    touch((500, 300, -20, 0), (600, 300, 30, 0))
    window.shows("150%", "Tools")


def test_a_mac_has_its_command_key(new_page: Callable[..., Page], site: str) -> None:
    page = new_page()
    page.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})")
    window = PageWindow(page, site + "?sample=unet")
    window.fill("H", "250", "Inputs")
    window.shows("1 error")
    window.press("Meta+z")
    window.shows("No problems")
    window.click("File")
    window.shows("Cmd+O", "Menu/")


def test_a_browser_without_webgl_is_told(chromium: Browser, site: str) -> None:
    plain = chromium.browser_type.launch(
        executable_path="/usr/bin/chromium",
        args=["--disable-3d-apis", "--disable-gpu", "--disable-software-rasterizer"],
    )
    page = plain.new_page()
    page.goto(site)
    page.get_by_text("no WebGL 2").wait_for(timeout=120_000)
    plain.close()
