"""The one service under every front end: functions by subject, and `facade.Client` over them."""
