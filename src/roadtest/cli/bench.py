"""`roadtest bench`: run, judge and rank browser agents."""

import click

from roadtest.cli import bench_eval, bench_list, bench_login, bench_run


@click.group("bench")
def command() -> None:
    """Run, judge and rank browser agents.

    \b
    A first look, with no key:
      roadtest bench run-eval --data MiniWoB++ --split Demo
    """


for _each in (
    bench_run.run,
    bench_run.run_eval,
    bench_eval.evaluate,
    bench_eval.attribute,
    bench_eval.leaderboard,
    bench_list.command,
    bench_login.command,
):
    command.add_command(_each)
