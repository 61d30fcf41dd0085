LANES: int
