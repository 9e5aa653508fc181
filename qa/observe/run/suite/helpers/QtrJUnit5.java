import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform. */
public final class QtrJUnit5 {
    public static void main(String[] wanted) throws Exception {
        QtrReport report = new QtrReport();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String each : wanted) {
            request.selectors(DiscoverySelectors.selectClass(each.split("#")[0]));
        }
        request.filters((PostDiscoveryFilter) test -> {
            MethodSource method = methodOf(test.getSource().orElse(null));
            return FilterResult.includedIf(method == null || QtrReport.isChosen(wanted, method.getClassName(), method.getMethodName()));
        });
        LauncherFactory.create().execute(request.build(), new TestExecutionListener() {
            private void add(TestIdentifier test, Throwable failure, boolean skipped) {
                MethodSource method = methodOf(test.getSource().orElse(null));
                if (method != null && (test.isTest() || failure != null || skipped)) {
                    report.add(method.getClassName(), test.getLegacyReportingName(), failure, skipped);
                }
            }

            public void executionSkipped(TestIdentifier test, String reason) { add(test, null, true); }
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                add(test, result.getThrowable().orElse(null), result.getStatus() == TestExecutionResult.Status.ABORTED);
            }
        });
        report.finish();
    }

    private static MethodSource methodOf(Object source) {
        return source instanceof MethodSource ? (MethodSource) source : null;
    }
}
