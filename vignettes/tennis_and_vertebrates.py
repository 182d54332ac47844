# %% [markdown]
# # Play-tennis and vertebrates: naive Bayes and ID3
#
# Two tables small enough to check by hand, from Quinlan (1986) and from Tan, Steinbach, Karpatne
# and Kumar (2019).
#
# ```r
# bayes <- naiveBayes(play ~ ., tennis)
# day <- data.frame(outlook = "rainy", temp = "hot", humidity = "high", wind = "weak")
# predict(bayes, day, type = "raw")  # no: 0.6334311
# ```

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import pyrclass as rc

tennis = rc.datasets.load("play_tennis")
bayes = rc.naive_bayes("play ~ .", tennis)
print(bayes)
day = pd.DataFrame([{"outlook": "rainy", "temp": "hot", "humidity": "high", "wind": "weak"}])
posterior = bayes.predict(day, type="prob")
print(posterior)

# %% [markdown]
# The log odds are a sum: the prior's, and one weight of evidence for each predictor. Here the
# humidity speaks most against playing.
#
# No overcast day was without play, so that probability is 0. Laplace's correction adds 1 to every
# count: `naiveBayes(play ~ ., tennis, laplace = 1)`.

# %%
print(bayes.evidence(day, level="yes"))
print(rc.naive_bayes("play ~ .", tennis, laplace=1).predict(day, type="prob"))

# %% [markdown]
# ## ID3
#
# ID3 splits on the predictor with the highest information gain, with a branch for each value. R has
# no package for it, and rpart does not split so few rows.

# %%
print(rc.rank_splits("play ~ .", tennis, preset="id3").to_string())
id3 = rc.decision_tree("play ~ .", tennis, preset="id3")
print(id3, rc.rpart("play ~ .", tennis).why_no_split(), sep="\n\n")
id3.plot()

# %% [markdown]
# ## Vertebrates
#
# Which animals are mammals? Two questions settle it.

# %%
animals = rc.datasets.load("vertebrates")
animals["mammal"] = (animals.pop("group") == "mammal").map({True: "yes", False: "no"})
mammals = rc.decision_tree("mammal ~ . - skin_cover", animals, preset="id3")
print(mammals.rules().to_string())
mammals.plot()

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/tennis_and_vertebrates-{number}.png")
