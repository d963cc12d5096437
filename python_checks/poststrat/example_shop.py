"""Generates the starter project's example data: a shop where few users pay, and a few of those pay most."""

import numpy as np
import pandas as pd

USERS = 20_000
START = np.datetime64("2026-03-02T00:00:00")
SECOND = np.timedelta64(1, "s")
DAY = 86_400
DAYS_BEFORE, DAYS_DURING = 35, 14

# For each experiment of the starter's seed: its variants, the lift in the rate of orders, and the share of the
# treated users whose assignment is lost.
EXPERIMENTS = {
    "one_click_checkout": (["control", "one_click"], 0.25, 0.0),
    "button_color": (["blue", "green"], 0.0, 0.0),
    "welcome_banner": (["control", "banner"], 0.0, 0.1),
}


def tables() -> dict[str, pd.DataFrame]:
    """The users, their assignments and their orders."""
    random = np.random.default_rng(0)
    user_ids = np.array([f"u{number:05}" for number in range(USERS)])
    users = pd.DataFrame(
        {
            "user_id": user_ids,
            "created_at": START - SECOND * random.integers(DAYS_BEFORE * DAY, 700 * DAY, USERS),
            "device": random.choice(["android", "ios", "web"], USERS, p=[0.5, 0.3, 0.2]),
        }
    )

    first_visit = random.integers(0, 2 * DAY, USERS)
    boost = np.ones(USERS)
    assignments = []
    for experiment, (variants, lift, lost_share) in EXPERIMENTS.items():
        is_treated = random.random(USERS) < 0.5
        boost *= 1 + lift * is_treated
        shown = {"variant": np.where(is_treated, variants[1], variants[0]), "assigned_at": START + SECOND * first_visit}
        is_lost = is_treated & (random.random(USERS) < lost_share)
        assignments.append(pd.DataFrame({"experiment_id": experiment, "user_id": user_ids, **shown})[~is_lost])

    daily_orders = (random.random(USERS) < 0.25) * random.lognormal(-2.5, 0.8, USERS)
    basket = 12 * (1 + random.pareto(2.0, USERS))
    orders = []
    for since, until, rate in (
        (np.full(USERS, -DAYS_BEFORE * DAY), first_visit, daily_orders),
        (first_visit, np.full(USERS, DAYS_DURING * DAY), daily_orders * boost),
    ):
        buyers = np.repeat(np.arange(USERS), random.poisson(rate * (until - since) / DAY))
        placed = {
            "user_id": user_ids[buyers],
            "ordered_at": START + SECOND * random.integers(since[buyers], until[buyers]),
            "amount": (basket[buyers] * random.lognormal(0, 0.4, len(buyers))).round(2),
        }
        orders.append(pd.DataFrame(placed))

    return {
        "users": users,
        "assignments": pd.concat(assignments),
        "orders": pd.concat(orders).sort_values(["ordered_at", "user_id"]),
    }
