extends: paper # The preset of this name in zoo/models/components/programs/presets.
