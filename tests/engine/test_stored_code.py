"""Stored object code is used only where it fits, and nothing on disk can break a run."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding

from gridfate import runtime
from gridfate._compile import compiler, jit, linking, signatures, store


def total(values):
    found = 0
    for value in values:
        found += value
    return found


def double(values):
    return 2 * values[0]


VALUES = np.int32([3, 4, 5])
SIGNATURE = signatures.flatten((VALUES,), [])


def forget():
    for cached in (store.features, store._fingerprint, store._own_fingerprint, jit._warn_once):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")
    monkeypatch.setattr(store, "PACKED", tmp_path / "packed")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("NUMBA_CPU_FEATURES", raising=False)
    forget()
    yield tmp_path / "gridfate"
    forget()


def compiles(function=total, answer=12, values=VALUES):
    """Whether a kernel that a process has not met needs the compiler. It must be right."""
    stages = []
    with runtime.watch(lambda stage, _: stages.append(stage)):
        assert jit.kernel(function)(values) == answer
    return "compiling" in stages


def test_code_is_compiled_once_for_each_dtype(cache):
    read_only = VALUES.copy()
    read_only.flags.writeable = False
    assert (compiles(), compiles(), compiles(values=read_only)) == (True, False, False)
    assert compiles(values=VALUES.astype("i2"))
    assert len(list(cache.iterdir())) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data + b"\0",
        lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
        lambda data: data.replace(b"\nl\n", b"\nd\n", 1),
    ],
    ids=["empty", "cut", "longer", "one bit", "result"],
)
def test_damaged_code_is_replaced(cache, damage):
    compiles()
    (file,) = cache.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert (compiles(), compiles()) == (True, False)


def test_the_whole_code_of_another_kernel_is_passed_over(cache):
    compiles(), compiles(double, 6)
    next(cache.glob("double*")).replace(next(cache.glob("total*")))
    assert compiles()


def test_code_that_calls_a_missing_function_is_replaced(capfd):
    module = binding.parse_assembly(
        "declare i32 @nowhere_to_be_found()\n"
        "define i32 @kernel() {\n %status = call i32 @nowhere_to_be_found()\n ret i32 %status\n}"
    )
    image = binding.Target.from_default_triple().create_target_machine().emit_object(module)
    store.keep(total, SIGNATURE, linking.ObjectCode("l", image))
    assert len(list(store.find(total, SIGNATURE))) == 1
    assert (compiles(), compiles()) == (True, False)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("owner", "name", "other"),
    [
        (store.sys, "platform", "plan9"),
        (store.platform, "machine", lambda: "vax"),
        (store, "CHECKS_BOUNDS", False),
    ],
)
def test_code_for_another_platform_or_setting_is_not_found(monkeypatch, owner, name, other):
    compiles()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(owner, name, other)
        found = list(store.find(total, SIGNATURE))
    assert found == []


def test_packed_code_needs_only_the_common_features_but_all_of_those(cache, monkeypatch):
    def processor(features):
        monkeypatch.setattr(store, "host_features", lambda: set(features))
        forget()

    common = store.COMMON_FEATURES & linking.host_features()
    if not common:
        pytest.skip("on this processor, packed code needs no feature")
    processor(common)
    compiles()
    cache.replace(store.PACKED)
    processor(linking.host_features())
    assert not compiles()
    processor(common - {min(common)})
    assert (compiles(), compiles()) == (True, False)


@pytest.mark.skipif(store.platform.machine() != "x86_64", reason="it reads x86 code")
def test_code_uses_no_feature_that_the_processor_lacks(monkeypatch):
    def has_avx():
        forget()
        return b"\xc5\xf8\x77" in compiler.compile_kernel(total, SIGNATURE).image  # vzeroupper

    monkeypatch.setitem(compiler.OPTIONS, "boundscheck", False)
    assert has_avx() == ("avx2" in linking.host_features())
    monkeypatch.setattr(store, "host_features", set)
    assert not has_avx()


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("Not even root can make a folder here.")
    assert (compiles(), compiles()) == (True, True)


def test_a_full_disk_leaves_nothing_behind(cache, monkeypatch):
    def write_half(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert compiles()
    assert list(cache.iterdir()) == []


def test_a_read_only_install_uses_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    (tmp_path / "__pycache__").write_text("Not even root can make a folder here.")
    monkeypatch.setattr(store, "__file__", str(tmp_path / "store.py"))
    assert (compiles(), compiles()) == (True, False)
    assert len(list((tmp_path / "home/gridfate").iterdir())) == 1


def test_a_reader_never_misses_code_that_others_are_writing():
    code = compiler.compile_kernel(total, SIGNATURE)
    store.keep(total, SIGNATURE, code)

    def write_and_read(_):
        store.keep(total, SIGNATURE, code)
        return list(store.find(total, SIGNATURE))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_read, range(200))) == [[code]] * 200


def start(code, **environment):
    settings = os.environ | {"GRIDFATE_JIT": "always"} | environment
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code], env=settings, text=True, **pipes)


@pytest.mark.slow
def test_two_processes_fill_one_cache_at_once(cache):
    code = "import sys, gridfate as gf; print(gf.drain(['RL']).labels, 'numba' in sys.modules)"
    both = [start(code), start(code)]
    assert [process.communicate() for process in both] == [("[[1 1]] True\n", "")] * 2
    assert start(code).communicate() == ("[[1 1]] False\n", "")
    assert {file.suffix for file in cache.iterdir()} == {".kernel"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        "sys.modules['numba'] = None",
        "sys.modules['llvmlite'] = None",
        "import numba.core.imputils; del numba.core.imputils.iternext_impl",
        "import numba; numba.config.DISABLE_JIT = True",
    ],
)
def test_a_command_survives_a_numba_that_does_not_work(change):
    example = Path(__file__).parents[2] / "examples/iceberg.txt"
    words = ["gridfate", "solve", "iceberg", str(example)]
    process = start(f"import sys; {change}; sys.argv = {words}; import gridfate.cli as c; c.main()")
    printed, said = process.communicate()
    assert (process.returncode, printed) == (0, "4\n")
    (warning,) = (line for line in said.splitlines() if not line.startswith("compiling"))
    assert warning.startswith("warning: kernels could not be compiled")
    assert warning.endswith(f"pip install '{jit.KNOWN_NUMBA}'")


def test_an_entry_that_takes_other_words_is_never_called(monkeypatch, cache):
    monkeypatch.setattr(compiler, "_numba_type", lambda _: compiler.types.int32[::1])
    with pytest.warns(RuntimeWarning, match=r"\(TypeError\), so they run as plain Python"):
        compiles()
    assert not cache.exists()


def test_a_watcher_that_stops_a_job_is_not_taken_for_a_broken_compiler(cache):
    def cancel(stage, _):
        raise TimeoutError(stage)

    kernel = jit.kernel(total)
    with runtime.watch(cancel), pytest.raises(TimeoutError, match="compiling"):
        kernel(VALUES)
    assert kernel(VALUES) == 12
    assert len(list(cache.iterdir())) == 1


@pytest.fixture
def modules(tmp_path, monkeypatch):
    """Write some modules of kernels, with one edited, and give the first one's fingerprint."""
    sources = {
        "a.top": "from gridfate._kernels.b import (\n    one,\n    other,\n)",
        "b.one": "from gridfate._kernels.shared import find\nfrom gridfate.grid import Array",
        "b.other": "",
        "shared": "",
        "a.one": "",  # It shares a name with one that is imported.
        "compiler": "",
    }
    monkeypatch.setitem(sys.modules, "gridfate._kernels.b", np)  # Any package.
    monkeypatch.setattr(store, "__file__", str(tmp_path / "store.py"))

    def fingerprint(edited=None, when=0):
        for name, source in sources.items():
            module = type(sys)(name)
            file = module.__file__ = tmp_path / ("compiler.py" if name == "compiler" else name)
            file.write_text(source + ("\n# edited" if name == edited else ""))
            os.utime(file, (when, when))
            monkeypatch.setitem(sys.modules, f"gridfate._kernels.{name}", module)
        forget()
        return store._fingerprint("gridfate._kernels.a.top")

    return sources, fingerprint


def test_a_fingerprint_follows_imports_through_folders(modules):
    names, fingerprint = modules
    assert [name for name in names if fingerprint(name) == fingerprint()] == ["a.one"]


def test_a_source_that_changes_under_a_process_matches_nothing(modules):
    _, fingerprint = modules
    now = time.time()
    assert fingerprint(when=now) not in (fingerprint(), fingerprint(when=now))
    assert fingerprint(when=now + 3600) == fingerprint()  # A clock that runs ahead is no change.


def test_stale_code_is_not_found(monkeypatch):
    compiles()
    monkeypatch.setattr(store, "_source", lambda file: file.read_text() + "# edited")
    forget()
    assert compiles()
