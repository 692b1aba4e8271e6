# The Slack app, for Socket Mode: Slack needs no way in to Countersign.
# Create it at https://api.slack.com/apps with "From a manifest". See docs/notifications.md.
display_information:
  name: Countersign
  description: Sign off on an AI agent's output before anything uses it.
features:
  bot_user:
    display_name: Countersign
oauth_config:
  scopes:
    bot:
      - chat:write
      # Only for `reactions: true`, as is the event below.
      - reactions:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - reaction_added
