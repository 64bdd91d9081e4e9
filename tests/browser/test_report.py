import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.client.transcripts import claude_code, save

pytestmark = pytest.mark.browser

MARKUP = """"'><img src=x onerror="document.title='ran'"></code><script>document.title='ran'</script>"""


def test_quoted_output_stays_text_and_the_page_fits_a_phone(open_window, tmp_path):
    records = claude_code([(f"check {MARKUP}", 1, f"Error: {MARKUP} {'wide' * 40}")] * 3, task=MARKUP)
    save(tmp_path, "claude-code", [record | {"cwd": MARKUP, "sessionId": MARKUP} for record in records])
    command = [Path(sys.executable).with_name("agenttherapy"), "report", "--history", "--html", "report.html"]
    subprocess.run(command, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)

    address = (tmp_path / "report.html").as_uri()
    page = open_window(address, viewport={"width": 360, "height": 700})
    page.goto(address)
    page.get_by_text("The steps").click()
    expect(page.get_by_role("heading", level=3)).to_have_text(MARKUP)
    expect(page.locator("samp").first).to_contain_text(MARKUP)
    expect(page.get_by_role("img", name="Timeline of 3 steps")).to_be_visible()
    assert (page.locator("img, script").count(), page.title()) == (0, "Where your agents looped or cut corners")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
