"""How long terms live, when some outlive their run."""

import pandas as pd


def tally_ages(lifetimes: pd.DataFrame, last_generation: "int | pd.Series") -> pd.DataFrame:
    """For each age, the terms that `died` at it and those `last_seen` at it, dead or alive."""
    age = lifetimes["death"].astype(float).fillna(last_generation) - lifetimes["birth"]
    died = lifetimes["death"].notna().groupby(age.rename("age"))
    return died.agg(died="sum", last_seen="size")


def survival(tally: pd.DataFrame) -> pd.Series:
    """The Kaplan-Meier share of terms that live beyond each age. Ages may repeat in `tally`."""
    tally = tally.groupby("age").sum()
    at_risk = tally["last_seen"].iloc[::-1].cumsum().iloc[::-1]
    return (1 - tally["died"] / at_risk).cumprod()
