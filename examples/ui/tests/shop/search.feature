@search
Feature: Search

  Background:
    Given I open "/"

  Scenario Outline: Searching for <word> finds one product
    When I type "<word>" into "Search products"
    And I press Enter
    Then I should see "<product>"
    But I should not see "Enamel Mug"

    Examples:
      | word    | product      |
      | tent    | Ridge Tent   |
      | lantern | Camp Lantern |
