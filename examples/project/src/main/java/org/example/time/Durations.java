package org.example.time;

import java.time.Duration;

/** Reads durations such as "90s" and "5m". */
public final class Durations {
    private Durations() {}

    /**
     * @throws IllegalArgumentException if the text is not a duration
     */
    public static Duration parse(String text) {
        String trimmed = text.trim();
        char unit = trimmed.charAt(trimmed.length() - 1);
        long amount = Long.parseLong(trimmed.substring(0, trimmed.length() - 1));
        if (unit == 'm') {
            return Duration.ofMinutes(amount);
        }
        return Duration.ofSeconds(amount);
    }
}
