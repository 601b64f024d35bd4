# Made-up tests of the demo shop in roadtest's examples/ui.
name: Demo Shop
themes:
  Shopping: # RT-TT-2
    - name: See the price of a product # RT-TC-1
      description: A customer who is signed in sees each product with its price.
      steps:
        - Open /login
        - Type "${user}" into "Username"
        - Type {SHOP_PASSWORD} into "Password"
        - Click "Sign in"
        - check: Expect "Signed in as ${user}"
        - Click "Products"
        - check: Expect "${product}"
        - check: Expect "${price}"
      cases:
        - values: { user: qa_user_1, product: Enamel Mug, price: €12.00 }
        # The shop asks €34.50, so this test case fails.
        - values: { user: qa_user_2, product: Camp Lantern, price: €29.90 }
    - name: Refuse a wrong password # RT-TC-2
      review_comment: Should this also cover a locked account?
      steps:
        - Open /login
        - Type "${user}" into "Username"
        - Type "${password}" into "Password"
        - Click "Sign in"
        - check: Expect "Wrong username or password"
      cases:
        - values: { user: qa_user_1, password: not-the-password }
        - values: { user: nobody, password: not-the-password }
  Checkout: # RT-TT-3
    - name: Redeem a coupon # RT-TC-3
      description: A coupon takes its share off the total.
      steps:
        - Open /login
        - Type "qa_user_2" into "Username"
        - Type {SHOP_PASSWORD} into "Password"
        - Click "Sign in"
        - Click "Add ${product}"
        - check: Expect "${product} added to your cart"
        - Open /cart
        - Type "${coupon}" into "Coupon code"
        - Click "Apply"
        - check: 'Expect "Total: ${total}"'
        - teardown: Click "Empty cart"
        - teardown: Accept the dialog
      cases:
        - values: { product: Enamel Mug, coupon: TRAIL10, total: €10.80 }
          passed: true
        - values: { product: Summit Pack, coupon: TRAIL10, total: €79.00 }
          failed_at: 10
          message: 'Expected "Total: €79.00", but the page shows "Total: €80.10".'
