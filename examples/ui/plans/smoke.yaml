version: 1
tests:
  - tests/sign_in/
  - tests/shop/checkout.md
