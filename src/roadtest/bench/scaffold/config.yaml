default:
  agent: my-sdk-agent
  browser: local

# Choose one with `--model NAME`, or with `active_model` under an agent.
models:
  gpt:
    model_type: OPENAI
    model_id: gpt-5.4
    api_key: $OPENAI_API_KEY
    base_url: $OPENAI_BASE_URL

browsers:
  local:
    headless: true

agents:
  my-sdk-agent:
    active_model: none  # the stand-in calls no model, so it costs nothing
    timeout: 120
  my-api-agent:
    active_model: none
    timeout: 120
    # While this is empty, the agent starts the stand-in as its service.
    service_url: $MY_AGENT_URL
  my-cli-agent:
    active_model: none
    timeout: 120
  browser-use:
    active_model: gpt
    max_steps: 40

# The judge, for tasks that code cannot decide.
# eval:
#   model: openai:gpt-5.4
