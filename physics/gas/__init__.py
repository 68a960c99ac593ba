"""Gas: filament plumes, their sensors, and explosions."""
