# %% [markdown]
# # Painters: linear discriminant analysis
#
# Roger de Piles marked 54 painters for composition, drawing, colour and expression. Do the marks
# tell the eight schools apart?
#
# ```r
# fit <- lda(School ~ ., data = painters)
# ```

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import pyrclass as rc

painters = rc.datasets.load("painters")
fit = rc.lda("School ~ .", painters)
print(fit)
fit.plot()

# %% [markdown]
# The first two discriminants carry four fifths of the separation, and the schools overlap.
#
# ```r
# p <- predict(fit)
# head(p$posterior, 4)
# table(p$class, painters$School)
# ```

# %%
print(fit.predict(type="prob").head(4).round(4))
predicted = fit.predict()
table = pd.crosstab(predicted.rename("predicted"), painters["School"])
print(table)

# %% [markdown]
# 30 of the 54 are right, but the fit has seen them all. Leaving each one out is the fairer test.
#
# ```r
# sum(lda(School ~ ., data = painters, CV = TRUE)$class == painters$School)  # 24
# ```

# %%
left_out = rc.lda("School ~ .", painters, cv=True)
right = (left_out.class_ == painters["School"]).sum()
print(f"Left out in turn, {right} of {len(painters)} painters get their own school.")

# %% [markdown]
# With two marks only, the straight boundaries between the schools can be drawn.

# %%
rc.lda("School ~ Drawing + Colour", painters).plot_regions()

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/painters-{number}.png")
