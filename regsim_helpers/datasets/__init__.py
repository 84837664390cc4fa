"""Small bundled tables. The file beside each one gives its source and licence, which is not the code's."""

from importlib.resources import files

import numpy as np
import pandas as pd

# A short name for each item of the personality survey, from its wording.
ITEMS = {
    "A": ["indifferent", "asks_after_others", "comforts", "loves_children", "puts_at_ease"],
    "C": ["exacting", "perfectionist", "follows_a_plan", "half_way", "wastes_time"],
    "E": ["talks_little", "shy_to_approach", "captivates", "makes_friends", "takes_charge"],
    "N": ["angry", "irritated", "mood_swings", "feels_blue", "panics"],
    "O": ["full_of_ideas", "avoids_hard_reading", "raises_conversation", "reflects", "does_not_probe"],
}
EDUCATION = ["High school", "Finished high school", "Some college", "College", "Graduate degree"]


def bikeshare() -> pd.DataFrame:
    """Daily rentals of Capital Bikeshare in 2011 and the temperature at 16:00, from UCI (CC BY 4.0).

    The temperature comes three times: `celsius`, `fahrenheit`, and `rounded_fahrenheit` in whole degrees.
    """
    days = _read("bikeshare")
    days.insert(2, "log_rentals", np.log(days["rentals"]))
    fahrenheit = 32 + 1.8 * days["celsius"]
    return days.assign(fahrenheit=fahrenheit, rounded_fahrenheit=fahrenheit.round())


def cars93() -> pd.DataFrame:
    """93 cars on sale in the USA in 1993, from R's MASS (GPL-2 or GPL-3). `Price` is in $1,000."""
    return _read("cars93")


def personality() -> pd.DataFrame:
    """2,800 people's ratings of 25 statements about themselves, from R's psych (`bfi`; GPL-2 or later).

    Ratings run from 1, very inaccurate, to 6, very accurate. `gender`, `education` and `age` follow.
    """
    names = {f"{trait}{i}": name for trait, items in ITEMS.items() for i, name in enumerate(items, 1)}
    people = _read("personality").rename(columns=names)
    education = pd.Categorical(people["education"].map(dict(enumerate(EDUCATION, 1))), EDUCATION)
    return people.assign(gender=people["gender"].map({1: "Male", 2: "Female"}), education=education)


def salaries() -> pd.DataFrame:
    """Salaries in dollars of 397 professors at one US college, from R's carData (GPL-2 or later)."""
    return _read("salaries")


def _read(name: str) -> pd.DataFrame:
    with (files(__name__) / f"{name}.csv").open("rb") as file:
        # "None" is a kind of air bag.
        return pd.read_csv(file, keep_default_na=False, na_values=["", "NA"])
