"""The entries that `install` writes for MCP clients, on made-up homes."""

import json
import re
import subprocess

import pytest
from harness import BINARY
from machines import tree

EVERYWHERE = {
    ".claude.json": "mcpServers",
    ".cursor/mcp.json": "mcpServers",
    ".gemini/settings.json": "mcpServers",
    ".gemini/config/mcp_config.json": "mcpServers",
    ".config/opencode/opencode.jsonc": "mcp",
    ".lmstudio/mcp.json": "mcpServers",
    ".codeium/windsurf/mcp_config.json": "mcpServers",
}
DESKTOP = "Claude/claude_desktop_config.json"
BY_SYSTEM = {
    "macos": {
        f"Library/Application Support/{DESKTOP}": "mcpServers",
        "Library/Application Support/Code/User/mcp.json": "servers",
    },
    "windows": {
        f"AppData/Roaming/{DESKTOP}": "mcpServers",
        f"AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/{DESKTOP}": "mcpServers",
        "AppData/Roaming/Code/User/mcp.json": "servers",
        "AppData/Roaming/Code/User/profiles/-1a/mcp.json": "servers",
    },
}
THEIRS = '\ufeff{\r\n\t// Zoë\r\n\t"%s": {\r\n\t\t"other": {"command": "x"},\r\n\t},\r\n}\r\n'
CODEX = '# Zoë\r\nmodel = "x" # hers\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n'


def write(machine, name, text):
    file = machine.user / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def parsed(file):
    text = re.sub(r"// Zoë", "", file.read_text(encoding="utf-8-sig"))
    return json.loads(re.sub(r",(\s*[}\]])", r"\1", text))


@pytest.mark.parametrize("machine", ["macos", "windows"], indirect=True)
def test_every_client_gets_an_entry_and_keeps_all_else(machine):
    machine.add_live()
    roots = {**EVERYWHERE, **BY_SYSTEM[machine.system]}
    files = [write(machine, name, THEIRS % root) for name, root in roots.items()]
    files.append(write(machine, ".codex/config.toml", CODEX))
    originals, before = [file.read_bytes() for file in files], tree(machine.root)
    assert {each["action"] for each in machine.install("--check")["clients"]} == {"installed"}
    assert tree(machine.root) == before
    assert len(machine.doctor("not_installed")["other_faults"]) == len(files)

    clients = machine.install()["clients"]
    assert {each["file"]: each["tools"] for each in clients} == {str(file): 28 for file in files}
    assert sorted(open(each["backup"], "rb").read() for each in clients) == sorted(originals)
    home = {"SETWRIGHT_HOME": str(machine.home)}
    common = {"command": BINARY, "args": ["mcp"], "env": home}
    shapes = {
        "mcpServers": common,
        "servers": dict(common, type="stdio"),
        "mcp": {"type": "local", "command": [BINARY, "mcp"], "enabled": True, "environment": home},
    }
    for file, root in zip(files, roots.values()):
        assert parsed(file)[root] == {"other": {"command": "x"}, "setwright": shapes[root]}
    assert f'[mcp_servers.setwright]\r\ncommand = "{BINARY}"' in files[-1].read_bytes().decode()

    installed = tree(machine.root)
    assert {each["action"] for each in machine.install()["clients"]} == {"unchanged"}
    assert tree(machine.root) == installed
    assert machine.cli("uninstall").returncode == 0
    assert [file.read_bytes() for file in files] == originals
    assert (machine.home / "settings.toml").exists()


def test_a_moved_program_is_updated_through_a_link_and_the_users_additions_stay(machine):
    machine.add_live()
    entry = {"command": "/gone/setwright", "args": ["mcp"], "timeout": 9, "env": {"A": "1"}}
    real = write(machine, "dotfiles/mcp.json", json.dumps({"mcpServers": {"setwright": entry}}))
    real.chmod(0o640)
    (machine.user / ".cursor").mkdir()
    (machine.user / ".cursor/mcp.json").symlink_to(real)
    assert "/gone/setwright, which is not there" in machine.cli("doctor").stdout
    assert machine.install()["clients"][0]["action"] == "updated"
    entry = parsed(real)["mcpServers"]["setwright"]
    assert (entry["command"], entry["timeout"], entry["env"]["A"]) == (BINARY, 9, "1")
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (".cursor/mcp.json", '{\n  "a": 1\n  "b": 2\n}', 2),
        (".cursor/mcp.json", '{\n"mcpServers": []}', 2),
        (".cursor/mcp.json", "[" * 100_000, 1),
        (".cursor/mcp.json", '{"mcpServers": {},\n"mcpServers": {}}', 2),
        (".codex/config.toml", "a = 1\n\nb = \n", 3),
    ],
    ids=["comma", "list", "deep", "twice", "toml"],
)
def test_a_config_that_does_not_parse_is_named_and_left_while_others_go_on(
    machine, name, text, line
):
    machine.add_live()
    file = write(machine, name, text)
    (machine.user / ".lmstudio").mkdir()
    bad, good = machine.install(status=1)["clients"]
    assert f"{file}, line {line}: " in bad["problem"]["message"]
    assert (file.read_text(), good["tools"]) == (text, 28)
    machine.cli("uninstall")
    assert (file.read_text(), tree(machine.user / ".lmstudio")) == (text, {})


def test_comments_and_options_at_our_entry_stay(machine):
    machine.add_live()
    ours = '[mcp_servers.setwright]\n# pinned\ncommand = "old" # keep\nargs = ["mcp", "--json"]\n'
    file = write(machine, ".codex/config.toml", "# [mcp_servers.old]\n" + ours)
    machine.install()
    assert ours.replace('"old"', f'"{BINARY}"') in file.read_text()
    machine.cli("uninstall")
    assert file.read_text() == "# [mcp_servers.old]\n"


def test_claude_code_is_told_through_its_own_command(machine):
    machine.add_live()
    file = write(machine, ".claude.json", "{}")
    entry = {"command": BINARY, "args": ["mcp"], "env": {"SETWRIGHT_HOME": str(machine.home)}}
    its_own = json.dumps({"mcpServers": {"setwright": dict(entry, type="stdio")}})
    machine.add_program("claude", f"echo \"$@\" > \"$HOME/told\"; printf %s '{its_own}' > '{file}'")
    assert machine.install()["clients"][0]["tools"] == 28
    assert (machine.user / "told").read_text().startswith("mcp add --scope user setwright --env ")
    assert file.read_text() == its_own


def test_a_command_that_does_not_start_fails_the_install(machine):
    machine.add_live()
    (machine.user / ".cursor").mkdir()
    # A name that is not UTF-8 cannot be written into a config as it is.
    folder = machine.root / "\udcff"
    folder.mkdir()
    subprocess.run(["cp", BINARY, folder / "setwright"], check=True)
    done = subprocess.run([folder / "setwright", "install"], env=machine.env, capture_output=True)
    assert done.returncode == 1 and b"gave no tools" in done.stdout


def test_the_settings_can_name_the_library_and_a_slip_in_them_is_named(machine):
    machine.add_live()
    machine.install()
    settings, other = machine.home / "settings.toml", machine.root / "Other" / "User Library"
    other.mkdir(parents=True)
    settings.write_text(f"user_library = '{other}'\n")
    assert machine.install()["folder"].startswith(str(other))
    settings.write_text("[osc]\nprot = 1\n")
    assert "settings.toml, line 2: unknown field `prot`" in machine.cli("doctor").stdout


def test_completions_know_the_commands(machine):
    script = machine.cli("completions", "bash").stdout
    complete = (
        'COMP_WORDS=(setwright se); COMP_CWORD=1; _setwright setwright se ""; echo $COMPREPLY'
    )
    assert subprocess.check_output(["bash", "-c", script + complete], text=True) == "selftest\n"
