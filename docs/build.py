"""Runs the manual's examples, and builds the site in build/site: `python docs/build.py`."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import examples
from examples import BUILD, ROOT, ExampleError

from huechain.experiments.pools import usable_cores


def check_page(page: Path, options: argparse.Namespace) -> list[str]:
    """Run a page's examples, unless their outcomes are stored, and give what is wrong."""
    markdown = page.read_text(encoding="utf-8")
    blocks, name = examples.blocks_of(markdown), os.path.relpath(page)
    try:
        outcomes = None if options.again else examples.stored_outcomes(blocks)
        if outcomes is None:
            outcomes = examples.run(blocks)
            examples.store_outcomes(blocks, outcomes)
            if times := [each.seconds for each in outcomes if each.seconds > 0.5]:
                each_block = " + ".join(f"{seconds:.0f}" for seconds in times)
                print(f"{name}: {sum(times):.0f} s ({each_block})", flush=True)
    except ExampleError as error:
        return [f"{name}, {error}"]
    mistakes = examples.misquoted(blocks, outcomes)
    if options.update and mistakes:
        page.write_text(examples.corrected(markdown, mistakes), encoding="utf-8", newline="\n")
        print(f"{name}: rewrote the output of {len(mistakes)} block(s)")
        mistakes = []
    problems = [
        f"{name}, line {block.line}: the page shows\n{block.shown}but it printed\n{printed}"
        for block, printed in mistakes
    ]
    if needs := outcomes and outcomes[-1].needs:
        skipped = f"{name}: some examples need {needs}, and were not run."
        if options.need_data:
            return [*problems, skipped]
        print(skipped)
    return problems


def build_site(out: Path = BUILD / "site") -> int:
    """The source is the whole repository, so that links out of docs/ work as they do there."""
    from sphinx.cmd.build import build_main

    flags = ["--fail-on-warning", "--fresh-env", "--write-all", "--quiet"]
    folders = ["--conf-dir", ROOT / "docs", "--doctree-dir", out.parent / "doctrees", ROOT, out]
    return build_main([*flags, *map(str, folders)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pages", nargs="*", type=Path, help="check only these pages, and build no site")
    add("--update", action="store_true", help="rewrite wrong or empty output from the real one")
    add("--again", action="store_true", help="run a page even if its examples have not changed")
    add("--need-data", action="store_true", help="fail if an example lacks the public data")
    add("--no-examples", action="store_true", help="run nothing, and use any stored figures")
    options = parser.parse_args()
    pages = [] if options.no_examples else options.pages or examples.pages()
    # The studies take longest, so they start first.
    pages.sort(key=lambda page: page.parent.name != "learn")
    with ThreadPoolExecutor(min(usable_cores(), 4)) as pool:
        found = pool.map(lambda page: check_page(page, options), pages)
        problems = [problem for of_page in found for problem in of_page]
    if problems:
        print(*problems, sep="\n\n", file=sys.stderr)
        return 1
    if options.pages:
        return 0
    status = build_site()
    if not status:
        print(f"The site is at {(BUILD / 'site/index.html').as_uri()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
