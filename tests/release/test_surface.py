"""Every command, flag, tool and parameter of the release is still offered."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.release import TODAY, surface
from tests.release.shapes import assert_holds, recorded

SURFACE = recorded("surface")
BOUNDS = {"maximum": max, "maxLength": max, "maxItems": max, "minimum": min, "minLength": min, "minItems": min}


@pytest.mark.slow
def test_every_program_and_subcommand_takes_all_of_its_flags():
    def complaint(command, word):
        flags = SURFACE["commands"].get(word, {"flags": ["--version"]})["flags"]
        done = TODAY.run(*command, *(flag.replace("=", "=1") for flag in flags), code=None)
        return done.code and f"{' '.join(command)}: {done.err}"

    # --help is among the flags, so nothing is done. That proves something only while the others are read too.
    TODAY.run("valxos-send", "--help", "--no-such-flag", code=2)
    calls = [([name], word) for name, word in SURFACE["programs"].items()]
    calls += [(["valxos-messenger", word], word) for word in SURFACE["commands"]]
    with ThreadPoolExecutor(4) as pool:
        assert list(filter(None, pool.map(complaint, *zip(*calls, strict=True)))) == []


@pytest.mark.slow
def test_every_tool_takes_all_that_it_took_and_requires_no_more(user):
    offered = surface.tools(user.guichet())
    assert_holds(
        offered,
        {name: {"parameters": {key: {} for key in tool["parameters"]}} for name, tool in SURFACE["tools"].items()},
    )
    for name, tool in SURFACE["tools"].items():
        assert set(offered[name]["required"]) <= set(tool["required"]), name
        for parameter, old in tool["parameters"].items():
            new, where = offered[name]["parameters"][parameter], f"{name}({parameter})"
            assert new["type"] == old["type"], where
            assert "enum" not in new or ("enum" in old and set(old["enum"]) <= set(new["enum"])), where
            for bound in BOUNDS.keys() & new.keys():
                assert bound in old and BOUNDS[bound](old[bound], new[bound]) == new[bound], where


def test_the_scenario_tries_every_subcommand_tool_and_route():
    steps = [
        step.replace(" --json", "").replace("?", " ") + " " for each in recorded("results").values() for step in each
    ]
    wanted = [f"tool {name}" for name in SURFACE["tools"]] + SURFACE["routes"]["web"] + SURFACE["routes"]["link"]
    for word, command in SURFACE["commands"].items():
        wanted += [f"{word} {each}" for each in command["subcommands"]] or [word]
    wanted.remove("mcp")  # each tool goes through it
    assert [each for each in wanted if not any(step.startswith(f"{each} ") for step in steps)] == []
