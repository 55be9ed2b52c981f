"""Gives the report its public name, `plots.write_report`. Its code is with the pages."""

from huechain.experiments.pages.report import write_report as write_report
