// Package bench times each feature of qtr through each of its interfaces, beside
// baselines that do the same work. It holds only benchmarks; 'make bench' runs them.
package bench
