"""What every model shares: errors, the random stream, formulas, frames and results."""
