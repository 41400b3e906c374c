"""vulkan-compute as a user of the command and of global.yaml meets it."""

import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

EXPRESSION = ["eval", "cumsum(arange(4.0) * 3 + 1, 0)"]


def choose(backend):
    Path("global.yaml").write_text(f"backend: {backend}\nrouting: {{on_fallback: error}}\n")


def plugin_entry(tenon):
    return next(p for p in tenon.json("info")["plugins"] if p["name"] == "vulkan-compute")


def cache_entries():
    return {f: f.stat().st_ino for f in Path("cache/vulkan-compute").iterdir()}


def test_one_line_moves_the_sunspot_command_to_vulkan(tenon, cpu_tbb, solar_cycle):
    _, _, data = solar_cycle
    spectra = []
    for backend in ("cpu-tbb", "vulkan-compute"):
        choose(backend)
        result = tenon.json(*solar_cycle)
        assert (result["value"], result["backend"]) == (28, backend)
        spectra.append(tenon.evaluate("abs(fft(x - mean(x)))**2", data))
    np.testing.assert_allclose(spectra[1], spectra[0], rtol=0, atol=1e-13 * spectra[0].max())


def test_one_line_moves_the_trajectory_example_to_vulkan(tenon, cpu_tbb):
    (program,) = (f for f in tenon.tree.rglob("*ensemble") if f.is_file())
    reports = []
    for backend in ("cpu-tbb", "vulkan-compute"):
        choose(backend)
        text = subprocess.run([program], capture_output=True, text=True, check=True).stdout
        assert f"computed by {backend}" in text
        reports.append(re.findall(r"formula = ([\d.]+).*: agrees", text))
    assert len(reports[0]) == 3
    assert reports[1] == reports[0]


def test_a_second_process_compiles_nothing(moved_tenon, tenon, monkeypatch):
    monkeypatch.setenv("TENON_CACHE_DIR", "cache")
    choose("vulkan-compute")
    private = moved_tenon.tree / "lib/tenon"
    plugin = (tenon.tree / "lib/tenon/plugins/vulkan-compute.so").read_bytes()
    (private / "plugins/vulkan-compute.so").write_bytes(plugin)
    assert moved_tenon.json(*EXPRESSION)["value"] == [1, 5, 12, 22]
    (private / "vulkan-compute-glslang.so").unlink()
    assert moved_tenon.json(*EXPRESSION)["value"] == [1, 5, 12, 22]
    assert "vulkan-compute-glslang.so" in moved_tenon.error("eval", "sort(arange(4.0))")


@pytest.mark.parametrize(
    "damage", ["cut", "flipped", "foreign", "writable by others", "a link", "another user's"]
)
def test_a_damaged_cache_entry_is_replaced(tenon, monkeypatch, damage):
    if damage == "another user's" and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    monkeypatch.setenv("TENON_CACHE_DIR", "cache")
    choose("vulkan-compute")
    tenon(*EXPRESSION)
    before = cache_entries()
    assert all(path.stat().st_mode & 0o077 == 0 for path in Path("cache").rglob("*"))
    contents = [file.read_bytes() for file in before]
    for n, file in enumerate(before):
        own = contents[n]
        os.link(file, f"kept{n}")  # A new file then cannot have the same inode.
        if damage == "writable by others":
            file.chmod(0o666)
        elif damage == "a link":
            file.unlink()
            file.symlink_to(Path.cwd() / f"kept{n}")
        elif damage == "another user's":
            os.chown(file, 12345, -1)
        else:
            flipped = own[:-100] + bytes([own[-100] ^ 1]) + own[-99:]
            file.write_bytes({"cut": own[:-9], "flipped": flipped}.get(damage, contents[n - 1]))
    assert tenon.json(*EXPRESSION)["value"] == [1, 5, 12, 22]
    after = cache_entries()
    assert after.keys() == before.keys()
    assert all(after[file] != before[file] for file in before)


def test_a_link_in_place_of_the_cache_folder_is_not_written_through(tenon, monkeypatch):
    monkeypatch.setenv("TENON_CACHE_DIR", ".")
    Path("elsewhere").mkdir()
    Path("vulkan-compute").symlink_to("elsewhere")
    choose("vulkan-compute")
    assert tenon.json(*EXPRESSION)["value"] == [1, 5, 12, 22]
    assert os.listdir("elsewhere") == []


def test_processes_fill_one_cache_at_once(tenon, monkeypatch):
    monkeypatch.setenv("TENON_CACHE_DIR", "cache")
    choose("vulkan-compute")
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: tenon.json(*EXPRESSION)["value"], range(4)))
    assert values == [[1, 5, 12, 22]] * 4
    entries = cache_entries()
    assert {file.suffix for file in entries} == {".kernel"}
    tenon(*EXPRESSION)
    assert cache_entries() == entries


def test_without_a_place_for_the_cache_it_still_computes(tenon, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("TENON_CACHE_DIR", "file/cache")
    choose("vulkan-compute")
    assert tenon.json(*EXPRESSION)["value"] == [1, 5, 12, 22]


@pytest.mark.parametrize(
    ("missing", "reason"), [("loader", "no Vulkan loader"), ("driver", "no Vulkan driver")]
)
def test_it_loads_and_says_what_is_missing(tenon, cpu_tbb, monkeypatch, missing, reason):
    if missing == "loader":
        Path("libvulkan.so.1").touch()
        monkeypatch.setenv("LD_LIBRARY_PATH", str(Path.cwd()))
    else:
        monkeypatch.setenv("VK_ICD_FILENAMES", str(Path.cwd() / "none.json"))
    entry = plugin_entry(tenon)
    assert entry["status"] == "unavailable"
    assert reason in entry["reason"]
    run = tenon(*EXPRESSION, "--backend", "vulkan", "--json")
    assert json.loads(run.out)["backend"] == "cpu-tbb"
    assert reason in run.err
    choose("vulkan-compute")
    assert reason in tenon.error(*EXPRESSION)


def test_bench_labels_a_software_device_and_gives_its_overheads(tenon):
    run = tenon("bench", "axpy_100", "--backend", "vulkan", "--seconds", "0.01", "--json")
    report = json.loads(run.out)
    assert "(software)" in run.err
    assert re.search(r"llvmpipe.*a software device.*\n  warm-up: .*\n  transfers: ", run.err)
    assert min(report["backends"][0]["overheads"].values()) > 0
    assert report["results"][0]["first_milliseconds"] > 0


def test_the_manual_has_the_table_that_the_capabilities_give(tenon, source):
    table = tenon("ops", "--backend", "vulkan").out
    assert table in (source / "docs/backends.md").read_text(), (
        "paste in `tenon ops --backend vulkan`"
    )
    choose("{name: vulkan, params: {minimal: true}}")
    dtypes = tenon.json("ops", "--backend", "vulkan")["dtypes"]
    assert dtypes["fft"] == ["float32", "complex64"]
    assert dtypes["sin"] == ["float16", "bfloat16", "float32", "complex64"]
