package rank

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"qtr/locate/feature"
	"qtr/model/boost"
)

// align makes trees read today's rows of T. Stored names the features that they were fitted on, in order.
func align[T any](trees *boost.Model, stored []string) error {
	if trees == nil || trees.Width() > len(stored) {
		return errors.New("its trees do not fit its list of features")
	}
	names, _ := feature.Describe[T]()
	columns := make([]int, trees.Width())
	for i, name := range stored[:len(columns)] {
		if columns[i] = slices.Index(names, name); columns[i] < 0 {
			return fmt.Errorf("it needs the feature %.40q, which this qtr lacks; upgrade qtr", name)
		}
	}
	trees.Rearrange(columns, len(names))
	return nil
}

// firstTies are the features of ranking 2 in a file that does not list them.
func firstTies() []string {
	return strings.Fields(`Score Gap Place Best Lead ByCopy ByLines ByContained ByMessage ByPaths ByTickets ByAdjacency ByBranch ByCitation
		ByAuthorAndTime ByPathsAndTime ByMessageAndTime ByAll CopyScore CopyAhead Copies
		Twin Lines Contained Message Paths Tickets Adjacent Branch Author Days Cites Later LeaderMerges LeaderNames SizeRatio
		Merge SourceFiles AddedLines Trunk NamesOthers Revert Tidy KinInWindow Committed Twins EarlierTwins`)
}

// firstShare is the share of ranking 2 in a file that does not give it.
const firstShare = 0.6
