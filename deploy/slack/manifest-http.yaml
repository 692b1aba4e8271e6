# The Slack app, for signed HTTP callbacks. Put your `publicUrl` in both addresses, then create it
# at https://api.slack.com/apps with "From a manifest". See docs/notifications.md.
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
      # Only for `reactions: true`, as are the event subscriptions below.
      - reactions:read
settings:
  socket_mode_enabled: false
  interactivity:
    is_enabled: true
    request_url: https://reviews.example.com/v1/slack/interactions
  event_subscriptions:
    request_url: https://reviews.example.com/v1/slack/events
    bot_events:
      - reaction_added
