from roadtest.chat.overrides import Prompts, load_prompts


def test_the_chat_scaffold_runs_with_no_key_and_nothing_is_overwritten(project):
    project.write(".env", "MINE=1\n")
    project.write(".gitignore", "build/")
    assert project.roadtest("init", "--with-prompts").code == 0
    assert project.run().statuses == {"example": "PASSED"}
    assert load_prompts(project.root) == Prompts()
    assert "wrote" not in project.roadtest("init", "--with-prompts").output
    assert (project.root / ".env").read_text() == "MINE=1\n"
    assert (project.root / ".gitignore").read_text().startswith("build/\n.env\n")


def test_an_empty_folder_has_nothing_to_run(project):
    result = project.run()
    assert (result.code, "roadtest init" in result.output) == (4, True)
    assert list(project.root.iterdir()) == []


def test_the_shell_completes_commands_and_flags(project):
    assert "_ROADTEST_COMPLETE" in project.roadtest("completion", "bash").output
    typed = {"COMP_WORDS": "roadtest run --res", "COMP_CWORD": "2"}
    project.env.update(typed, _ROADTEST_COMPLETE="bash_complete")
    assert "--resume" in project.roadtest().output
