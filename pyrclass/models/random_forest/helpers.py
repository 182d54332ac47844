from pyrclass.models.random_forest.imputation import na_roughfix as na_roughfix
from pyrclass.models.random_forest.imputation import rf_impute as rf_impute
from pyrclass.models.random_forest.tuning import tune_rf as tune_rf
