import json
import re
import shlex
import shutil

from tests.support.project import REPO


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPO / "docs" / page).read_text(), re.DOTALL)


def test_the_commands_and_output_in_the_manual_are_real(project):
    example = REPO / "examples/chat"
    left_out = shutil.ignore_patterns(".roadtest", "results")
    shutil.copytree(example, project.root, dirs_exist_ok=True, ignore=left_out)
    output = ""
    for block in [*blocks("statistics.md", "sh"), *blocks("reports.md", "sh")]:
        for command in block.splitlines():
            result = project.roadtest(*shlex.split(command, comments=True)[1:])
            assert result.code == 0, f"{command}\n{result.output}"
            output += result.output
    assert "not enough evidence" in (project.root / "comment.md").read_text()
    (shown,) = blocks("reports.md", "text")
    assert "\n".join(shown.splitlines()[1:4]) in output

    documented, real = (
        json.loads(*blocks("reports.md", "json")),
        project.run(command="report").report,
    )
    assert documented["summary"].keys() <= real["summary"].keys()
    assert documented["trials"][0].keys() <= real["trials"][0].keys()
