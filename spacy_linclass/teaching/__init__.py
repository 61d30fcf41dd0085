"""Teachers, which label a pool of texts once so that our fast model can learn from them."""
