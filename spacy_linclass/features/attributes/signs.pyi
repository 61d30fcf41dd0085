MARKUP: str
COLON: str
OTHER: str

def sign_of(word: str) -> str: ...
