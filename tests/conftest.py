import pytest
from harness import IS_THOROUGH, SHARED, Studio
from machines import Machine


@pytest.fixture
def studio(tmp_path):
    """A scratch home. No test may crash Live, leak an exception into it, or panic the engine."""
    studio = Studio(tmp_path / "home")
    try:
        yield studio
        for live in studio.lives:
            if live.process.poll() is None:
                assert live("[standin.fatal, standin.errors]") == [[], []]
        log = studio.home / "engine.log"
        assert not log.exists() or "panicked" not in log.read_text(), log.read_text()
    finally:
        studio.close()


@pytest.fixture
def live(studio):
    """Live 12.4 with its default set."""
    return studio.start_live()


@pytest.fixture
def newest(request, studio):
    """Live 12.4, after the `SETUP` of the test's module."""
    live = studio.start_live()
    live.run(request.module.SETUP)
    return live


@pytest.fixture(params=["11.3", "12.1", "12.4"] if IS_THOROUGH else ["11.3", "12.4"])
def any_live(request, studio):
    return studio.start_live(version=request.param)


@pytest.fixture
def shared():
    if not (SHARED / "files" / "sets").is_dir():
        pytest.skip("needs the shared files")
    return SHARED


@pytest.fixture
def machine(request, tmp_path):
    machine = Machine(tmp_path, getattr(request, "param", "macos"))
    yield machine
    for live in machine.lives:
        live.process.kill()
        live.process.communicate()
