// Runs probes inside a test, and records what they give. It is pasted into the test's class, so it
// imports nothing and keeps to Java 6. 1001 and 1002 stand for the limits, in milliseconds.
final class Qtr implements Runnable {
    static volatile Qtr current;
    final Object test;
    final int number;
    final StringBuffer lines = new StringBuffer();
    String arguments = "";
    int results;
    volatile long nanos;

    Qtr(Object test, int number) {
        this.test = test;
        this.number = number;
    }

    static void begin(int check, Object[] arguments) {
        StringBuilder all = new StringBuilder();
        for (Object argument : arguments) {
            boolean plain = argument instanceof String || argument instanceof Character || argument instanceof Boolean
                || argument instanceof java.lang.Number && argument.getClass().getName().startsWith("java.lang.");
            all.append('\t').append(plain ? show(argument, 0) : "");
        }
        current.arguments = all.toString();
    }

    static void see(Object value) {
        current.note(show(value, 2));
    }

    static void returned() {
        current.note("returns");
    }

    void note(String result) {
        if (result.length() > 200) {
            result = result.substring(0, 200) + "... (" + Integer.toHexString(result.hashCode()) + ")";
        }
        if (results++ < 60) {
            lines.append("R\t" + number + "\t0\t" + escape(result) + arguments + "\n");
        }
    }

    static String escape(String text) {
        return text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t");
    }

    static String show(Object value, int depth) {
        if (value == null) {
            return "null";
        } else if (value instanceof String) {
            return '"' + escape(((String) value).replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
        } else if (value instanceof Character) {
            return "'" + escape(value.toString()) + "'";
        } else if (value instanceof Long) {
            return value + "L";
        } else if (value instanceof Float) {
            return value + "f";
        } else if (value instanceof Double) {
            double number = ((Double) value).doubleValue();
            boolean finite = !Double.isNaN(number) && !Double.isInfinite(number);
            return "" + (finite ? new java.math.BigDecimal(number).round(new java.math.MathContext(8)).doubleValue() : number);
        }
        java.util.List<String> parts = new java.util.ArrayList<String>();
        Class<?> type = value.getClass();
        if (type.isArray()) {
            for (int i = 0; i < java.lang.reflect.Array.getLength(value) && i < 50; i++) {
                parts.add(show(java.lang.reflect.Array.get(value, i), depth));
            }
            return parts.toString();
        }
        String text = String.valueOf(value);
        if (!text.startsWith(type.getName() + "@")) {
            return text.replaceAll("@[0-9a-f]{5,8}", "");
        }
        for (java.lang.reflect.Field field : type.getDeclaredFields()) {
            if (depth > 0 && !java.lang.reflect.Modifier.isStatic(field.getModifiers()) && !type.getName().startsWith("java")) {
                try {
                    field.setAccessible(true);
                    parts.add(field.getName() + "=" + show(field.get(value), depth - 1));
                } catch (Exception closed) {
                    parts.add(field.getName());
                }
            }
        }
        return type.getSimpleName() + parts;
    }

    public void run() {
        try {
            java.lang.reflect.Method probe = test.getClass().getMethod("qtrProbe" + number);
            probe.setAccessible(true);
            probe.invoke(test);
        } catch (Exception wrapped) {
            Throwable cause = wrapped.getCause() == null ? wrapped : wrapped.getCause();
            note(cause instanceof AssertionError ? "fails: " + cause.getMessage() : "throws " + cause.getClass().getSimpleName());
        }
        nanos = java.lang.management.ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    @SuppressWarnings("all")
    static void run(Object test, int[] numbers) throws Exception {
        java.lang.management.ThreadMXBean threads = java.lang.management.ManagementFactory.getThreadMXBean();
        java.lang.management.ClassLoadingMXBean loading = java.lang.management.ManagementFactory.getClassLoadingMXBean();
        long each = 1001 * 1000000L;
        long spent = 0;
        int unstopped = 0;
        for (int i = 0; i < numbers.length && unstopped < 2; i++) {
            if (spent > 1002 * 1000000.0 * (0.25 + 0.75 * (i + 1) / numbers.length)) {
                continue;
            }
            Qtr probe = new Qtr(test, numbers[i]);
            current = probe;
            System.clearProperty("qtr.reached1");
            System.clearProperty("qtr.reached2");
            long classes = loading.getTotalLoadedClassCount();
            Thread thread = new Thread(probe);
            thread.setDaemon(true);
            thread.start();
            for (long start = System.nanoTime(); thread.isAlive(); thread.join(10)) {
                // A class that is cut short while it sets itself up would spoil every later probe.
                long limit = loading.getTotalLoadedClassCount() == classes ? each : each + 1000000000L;
                if (threads.getThreadCpuTime(thread.getId()) > limit || System.nanoTime() - start > 30 * limit) {
                    break;
                }
            }
            boolean endless = thread.isAlive();
            String lines = endless ? "R\t" + probe.number + "\t0\tdoes not end" + probe.arguments + "\n" : probe.lines.toString();
            if (endless) {
                try {
                    Thread.class.getMethod("stop").invoke(thread);
                    thread.join(1000);
                } catch (Exception removed) { // Java 20 and later cannot stop a thread.
                    unstopped++;
                }
            }
            // Only the first probe that needs a class pays for loading it.
            long took = endless ? each : loading.getTotalLoadedClassCount() == classes ? probe.nanos : 0;
            spent += took;
            int reached = System.getProperty("qtr.reached2") != null ? 2 : System.getProperty("qtr.reached1") != null ? 1 : 0;
            java.io.OutputStream records = new java.io.FileOutputStream(System.getenv("HOME") + "/.qtr/records", true);
            records.write((lines + "E\t" + probe.number + "\t" + reached + "\t" + took / 1000 + "\n").getBytes("UTF-8"));
            records.close();
        }
    }
}
