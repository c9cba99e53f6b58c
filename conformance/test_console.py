"""The console's main paths, in headless Chromium. With SCREENSHOTS naming a folder, each page is saved there."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from service import ADMIN_TOKEN, ROOT, Service, run, run_service

MARKUP = "<img src=x onerror=\"document.title='pwned'\"><script>document.title='pwned'</script>"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def service(tmp_path: Path) -> Iterator[Service]:
    """With the example fleet ready."""
    with run_service(tmp_path, FLEETWRIGHT_DRIFT_INTERVAL="1s", FLEETWRIGHT_SETTLE_TIME="2s") as running:
        apply = "apply --wait -f examples/fleet.yaml"
        run(f"{os.environ['FLEETWRIGHT_BIN']} {apply}", cwd=ROOT, FLEETWRIGHT_DATA_DIR=str(tmp_path))
        yield running


@pytest.fixture
def page(browser: Browser, service: Service) -> Iterator[Page]:
    """Opened by the link that `dev` prints. A script error or a broken policy fails the test."""
    page = browser.new_page(viewport={"width": 1360, "height": 800})
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda line: errors.append(line.text) if "Security Policy" in line.text else None)
    page.goto(f"{service.url}/#token={ADMIN_TOKEN}")
    yield page
    page.close()
    assert not errors


def shot(page: Page, name: str) -> None:
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).last.click()


def cloud(service: Service, name: str) -> httpx.Client:
    return httpx.Client(base_url=f"{service.sandbox}/clouds/{name}")


def test_the_fleet_updates_live_filters_and_leads_to_a_drifted_pool(page: Page, service: Service) -> None:
    clusters = page.locator("section", has=page.get_by_role("heading", name="Clusters")).locator("tbody tr")
    expect(clusters).to_have_count(5)
    assert ADMIN_TOKEN not in page.url

    huawei = cloud(service, "huawei")
    pool = huawei.get("state").json()["clusters"][0]["pools"][0]
    huawei.patch(f"objects/{pool['id']}", json={"size": 5})
    cloud(service, "tencent").post(
        "faults", json={"effect": "quota", "on": {"write": True}, "message": MARKUP}
    )
    service.api().patch("clusters/shop-guangzhou/node-pools/workers", json={"spec": {"size": 3}})
    expect(page.get_by_text("would remove or reinstall machines")).to_be_visible()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    shot(page, "fleet")

    page.get_by_label("Filter by labels").fill("env=staging")
    expect(clusters).to_have_count(2)
    page.get_by_label("Filter by labels").fill("env=(")
    expect(page.get_by_role("alert")).to_contain_text("cannot read")
    page.get_by_label("Filter by labels").fill("")
    page.get_by_role("heading", name="Fleet").click()
    page.keyboard.type("/shop-bei")
    expect(clusters).to_have_count(1)

    page.get_by_role("link", name="shop-beijing", exact=True).press("Enter")
    expect(page.locator(".diff")).to_have_text("size5→2")
    with page.expect_download() as download:
        press(page, "Kubeconfig")
    assert "certificate-authority-data" in download.value.path().read_text()
    press(page, "Theme")
    shot(page, "cluster")
    page.once("dialog", lambda question: question.accept())
    press(page, "Enforce the spec")
    expect(page.get_by_text("2/2 nodes")).to_be_visible()
    assert huawei.get("state").json()["clusters"][0]["pools"][0]["size"] == 2


def test_the_table_pages_and_a_slow_click_outlasts_a_refresh(page: Page, service: Service) -> None:
    spec = {"account": "ionos", "region": "de/fra"}
    more = [{"kind": "Cluster", "name": f"lab-{number:02}", "spec": spec} for number in range(26)]
    service.api().post("apply", json={"resources": more}).raise_for_status()
    page.get_by_label("Cloud", exact=True).select_option("ionos")
    page.get_by_role("button", name="Next").hover()
    page.mouse.down()
    for _ in range(2):
        page.wait_for_event("requestfinished", lambda request: "/v1/clusters" in request.url)
    page.mouse.up()
    expect(page.locator("tbody a")).to_have_text(["lab-25", "shop-frankfurt"])


def test_a_vanished_cluster_is_made_again_when_asked(page: Page, service: Service) -> None:
    ionos = cloud(service, "ionos")
    ionos.delete(f"objects/{ionos.get('state').json()['clusters'][0]['id']}")
    page.goto(f"{service.url}/#/clusters/demo/shop-frankfurt")
    expect(page.get_by_text("node pool workers is missing")).to_be_visible()
    expect(page.get_by_text("2/2 nodes")).to_have_count(0)
    page.once("dialog", lambda question: question.accept())
    press(page, "Make it again")
    expect(page.locator("tbody .badge")).to_have_text(["ready", "ready"])
    assert len(ionos.get("state").json()["clusters"]) == 1


def test_markup_in_a_description_stays_text(page: Page, service: Service) -> None:
    edit = {"spec": {"description": MARKUP}}
    service.api().patch("clusters/shop-guangzhou", json=edit).raise_for_status()
    page.goto(f"{service.url}/#/clusters/demo/shop-guangzhou")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.get_by_role("link", name="Edit", exact=True).click()
    press(page, "Plan")
    expect(page.get_by_text("unchanged")).to_be_visible()
    assert page.title() == "Fleetwright"
    expect(page.locator("main img, main script")).to_have_count(0)


def test_a_cluster_is_created_edited_scaled_and_deleted(page: Page, service: Service) -> None:
    page.get_by_role("link", name="New cluster").click()
    page.get_by_label("Start from").select_option("otc")
    editor = page.get_by_label("Documents, as YAML")
    starter = editor.input_value()
    editor.fill(starter.replace("region:", "regoin:"))
    press(page, "Plan")
    expect(page.get_by_role("alert").first).to_contain_text("did you mean `region`?")
    expect(page.locator(".gutter .marked").last).to_have_text("6")
    expect(page.get_by_role("button", name="Apply")).to_have_count(0)
    shot(page, "errors")
    editor.fill(starter)
    editor.press("Control+Enter")
    expect(page.locator(".plan .badge")).to_have_text(["create", "create"])
    press(page, "Apply")
    expect(page.get_by_text("2/2 nodes")).to_be_visible()

    page.get_by_label("Edit workers").click()
    editor.fill(editor.input_value().replace("role: web", "role: db"))
    press(page, "Plan")
    expect(page.locator(".diff ins")).to_contain_text("db")
    shot(page, "plan")
    press(page, "Apply")
    page.get_by_label("Scale workers").click()
    page.get_by_label("Nodes").fill("4")
    press(page, "Plan")
    expect(page.locator("dialog .diff").first).to_have_text("size2→4")
    shot(page, "scale")
    press(page, "Apply")
    expect(page.get_by_text("4/4 nodes")).to_be_visible()

    press(page, "Delete")
    expect(page.locator("dialog").get_by_role("button", name="Delete")).to_be_disabled()
    page.get_by_label("Type new-cluster to confirm").fill("new-cluster")
    press(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("cascade")
    shot(page, "delete")
    page.get_by_label("Cascade").check()
    press(page, "Delete")
    expect(page.get_by_role("heading", name="Fleet")).to_be_visible()
    assert service.api().get("clusters/new-cluster?wait=60s").status_code == 404
    assert len(cloud(service, "otc").get("state").json()["clusters"]) == 1


def test_a_discovered_cluster_is_adopted(page: Page, service: Service) -> None:
    for name in ("legacy", "lab"):
        cloud(service, "ionos").post(
            "clusters", json={"name": name, "region": "de/fra", "pools": [{"name": "web", "size": 2}]}
        )
    page.get_by_role("link", name="Discover").click()
    page.get_by_label("Account").select_option("ionos")
    page.get_by_label("Region").fill("de/fra")
    press(page, "Look")
    page.get_by_label("Adopt lab").uncheck()
    press(page, "Plan")
    expect(page.locator(".plan .badge")).to_have_text(["adopt", "adopt"])
    shot(page, "discover")
    press(page, "Apply")
    expect(page.get_by_role("row", name=re.compile("^legacy ready"))).to_be_visible()
    assert service.api().get("clusters/lab").status_code == 404


def test_a_rollout_is_planned_halts_and_resumes(page: Page, service: Service) -> None:
    ionos = cloud(service, "ionos")
    ionos.post("faults", json={"effect": "invalid", "on": {"write": True}})
    page.get_by_role("link", name="Rollouts").click()
    for label, text in {"Name": "spring", "Version": "1.35", "Wave 1 labels": "env=staging"}.items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Add a wave")
    press(page, "Plan")
    expect(page.get_by_text("otc has no upgrade API")).to_be_visible()
    shot(page, "rollouts")
    press(page, "Start")
    expect(page.get_by_role("heading", level=1)).to_contain_text("halted")
    shot(page, "rollout")
    page.get_by_role("link", name="Fleet", exact=True).click()
    page.get_by_role("row", name=re.compile("^halted")).get_by_role("link", name="spring").click()
    ionos.delete("faults")
    press(page, "Resume")
    expect(page.get_by_role("heading", level=1)).to_contain_text("done")


def test_a_viewer_signs_in_and_may_only_look(page: Page, service: Service) -> None:
    press(page, "Sign out")
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    shot(page, "sign-in")
    page.get_by_label("Token").fill(service.new_token("viewer"))
    press(page, "Sign in")
    page.get_by_role("link", name="shop-biere").click()
    press(page, "Check now")
    expect(page.get_by_role("alert")).to_contain_text("needs the editor role")
