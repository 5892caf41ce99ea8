"""What a campaign will cost and how long it will take, worked out without sending anything."""

from dayshift.campaigns.forecast.figures import Forecast
from dayshift.campaigns.forecast.forecasting import forecast

__all__ = ["Forecast", "forecast"]
