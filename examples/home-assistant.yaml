# A Home Assistant automation: push toggles a lamp, and swipes up and down dim it.
# Paste it into a new automation under "Edit in YAML", and put in your own sensor and lamp.
# This sensor was started with --mqtt-name kitchen.

alias: Kitchen lamp by gesture
mode: queued
triggers:
  - trigger: state
    entity_id: event.radar_kitchen_gesture
    # When the sensor comes back, Home Assistant restores its last gesture, which must not count again.
    not_from: unavailable
    not_to: [unavailable, unknown]
variables:
  gesture: "{{ trigger.to_state.attributes.event_type }}"
actions:
  - choose:
      - conditions: "{{ gesture == 'push' }}"
        sequence:
          - action: light.toggle
            target:
              entity_id: light.kitchen
      - conditions: "{{ gesture in ['swipe_up', 'swipe_down'] }}"
        sequence:
          - action: light.turn_on
            target:
              entity_id: light.kitchen
            data:
              brightness_step_pct: "{{ 20 if gesture == 'swipe_up' else -20 }}"
