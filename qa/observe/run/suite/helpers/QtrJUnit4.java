import java.util.LinkedHashSet;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests of JUnit 3 and 4. */
public final class QtrJUnit4 {
    public static void main(final String[] wanted) throws Exception {
        final QtrReport report = new QtrReport();
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            private void add(Description test, Throwable failure, boolean skipped) {
                if (test.getMethodName() != null) {
                    report.add(test.getClassName(), test.getMethodName(), failure, skipped);
                }
            }

            // Of several outcomes of one test, a failure counts, and otherwise the first.
            public void testFailure(Failure failure) { add(failure.getDescription(), failure.getException(), false); }
            public void testAssumptionFailure(Failure failure) { add(failure.getDescription(), null, true); }
            public void testIgnored(Description test) { add(test, null, true); }
            public void testFinished(Description test) { add(test, null, false); }
        });
        Set<String> types = new LinkedHashSet<String>();
        for (String each : wanted) {
            types.add(each.split("#")[0]);
        }
        for (String type : types) {
            core.run(Request.aClass(Class.forName(type, false, QtrJUnit4.class.getClassLoader())).filterWith(new Filter() {
                public String describe() { return "chosen tests"; }
                public boolean shouldRun(Description test) {
                    return test.getMethodName() == null || QtrReport.isChosen(wanted, test.getClassName(), test.getMethodName());
                }
            }));
        }
        report.finish();
    }
}
