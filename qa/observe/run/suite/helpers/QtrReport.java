import java.io.PrintWriter;
import java.io.StringWriter;

/** Writes the outcomes of tests as JUnit XML. Tests are chosen by arguments of the form CLASS#PREFIX. */
final class QtrReport {
    private final StringBuffer cases = new StringBuffer();
    private volatile boolean failed;

    static boolean isChosen(String[] wanted, String type, String method) {
        for (String each : wanted) {
            String[] parts = each.split("#", -1);
            if ((type + "$").startsWith(parts[0] + "$") && method.startsWith(parts[1])) {
                return true;
            }
        }
        return false;
    }

    void add(String type, String name, Throwable failure, boolean skipped) {
        String outcome = skipped ? "<skipped/>" : "";
        if (failure != null && !skipped) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            outcome = "<failure>" + escape(trace.toString()) + "</failure>";
            failed = true;
        }
        cases.append("<testcase classname=\"" + escape(type) + "\" name=\"" + escape(name) + "\">" + outcome + "</testcase>\n");
    }

    private static String escape(String text) {
        return text.replaceAll("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]", "?").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\"", "&quot;");
    }

    void finish() throws Exception {
        PrintWriter file = new PrintWriter(System.getenv("HOME") + "/.qtr/report.xml", "UTF-8");
        file.print("<testsuite>\n" + cases + "</testsuite>\n");
        file.close();
        System.exit(failed ? 1 : 0);
    }
}
