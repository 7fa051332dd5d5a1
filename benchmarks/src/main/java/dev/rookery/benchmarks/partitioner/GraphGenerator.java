package dev.rookery.benchmarks.partitioner;

import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Kinds of graph that are hard in different ways. A kind and a size always give the same graph. */
enum GraphGenerator {
    /** A square of squares. */
    GRID {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            int side = (int) Math.sqrt(n);
            graph.addVertices(side * side, 1);
            lattice(side, side * side, (u, v) -> graph.addEdge(u, v, 1));
        }
    },
    /** A cube of cubes. */
    CUBE {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            int side = (int) Math.cbrt(n);
            graph.addVertices(side * side * side, 1);
            lattice(side, side * side * side, (u, v) -> graph.addEdge(u, v, 1));
        }
    },
    /** A square of triangles, whose diagonals go either way. */
    TRIANGLES {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            GRID.fill(graph, n, random);
            int side = (int) Math.sqrt(n);
            for (int v = 0; v + side + 1 < side * side; v++) {
                if (v % side + 1 < side) {
                    int lean = random.nextInt(2);
                    graph.addEdge(v + lean, v + side + 1 - lean, 1);
                }
            }
        }
    },
    /** Points in a square, each joined to the dozen or so that are near it. */
    GEOMETRIC {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 1);
            double[] x = random.doubles(n).sorted().toArray();
            double[] y = random.doubles(n).toArray();
            int[] names = permutation(n, random);
            double reach = Math.sqrt(12 / (Math.PI * n));
            for (int u = 0; u < n; u++) {
                for (int v = u + 1; v < n && x[v] - x[u] < reach; v++) {
                    if ((x[v] - x[u]) * (x[v] - x[u]) + (y[v] - y[u]) * (y[v] - y[u]) < reach * reach) {
                        graph.addEdge(names[u], names[v], 1);
                    }
                }
            }
        }
    },
    /** Crossings on a grid. A third of the streets are missing, and the others are paths of up to four edges. */
    ROADS {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            int side = (int) Math.sqrt(n / 3.0);
            graph.addVertices(side * side, 1);
            lattice(side, side * side, (u, v) -> {
                if (random.nextInt(3) > 0) {
                    int last = u;
                    for (int bends = random.nextInt(4); bends > 0; bends--) {
                        int bend = graph.addVertex(1);
                        graph.addEdge(last, bend, 1);
                        last = bend;
                    }
                    graph.addEdge(last, v, 1);
                }
            });
        }
    },
    /** 64 hidden communities. A vertex starts ten edges, nine in ten of them inside its own. */
    PLANTED {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            int communities = 64;
            int size = n / communities;
            graph.addVertices(size * communities, 1);
            int[] names = permutation(size * communities, random);
            for (int u = 0; u < names.length; u++) {
                for (int i = 0; i < 10; i++) {
                    int v = random.nextInt(10) > 0 ? u - u % size + random.nextInt(size) : random.nextInt(names.length);
                    graph.addEdge(names[u], names[v], 1);
                }
            }
        }
    },
    /** Barabási and Albert's: each new vertex picks five others, by their degrees. */
    PREFERENTIAL {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 1);
            int[] ends = new int[10 * n];
            for (int u = 1, count = 2; u < n; u++) {
                for (int i = 0, known = count; i < 5; i++) {
                    int v = ends[random.nextInt(known)];
                    graph.addEdge(u, v, 1);
                    ends[count++] = u;
                    ends[count++] = v;
                }
            }
        }
    },
    /** R-MAT with Graph500's odds: a dense core, a long tail, and many isolated vertices. */
    RMAT {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            int size = Integer.highestOneBit(n);
            graph.addVertices(size, 1);
            int[] names = permutation(size, random);
            for (int e = 0; e < 8 * size; e++) {
                int u = 0;
                int v = 0;
                for (int bit = 1; bit < size; bit *= 2) {
                    int percent = random.nextInt(100);
                    u += percent >= 76 ? bit : 0;
                    v += (percent >= 57 && percent < 76) || percent >= 95 ? bit : 0;
                }
                graph.addEdge(names[u], names[v], 1);
            }
        }
    },
    /** Watts and Strogatz's: a ring with ten neighbours for each, and one edge in ten rewired at random. */
    SMALL_WORLD {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 1);
            for (int u = 0; u < n; u++) {
                for (int step = 1; step <= 5; step++) {
                    graph.addEdge(u, random.nextInt(10) > 0 ? (u + step) % n : random.nextInt(n), 1);
                }
            }
        }
    },
    /** Customers and a tenth as many goods. Each buys four: mostly goods near its own taste, and else best sellers. */
    BIPARTITE {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 1);
            int goods = n / 11;
            int[] byRank = permutation(goods, random);
            for (int customer = goods; customer < n; customer++) {
                int taste = random.nextInt(goods);
                for (int i = 0; i < 4; i++) {
                    int good =
                            random.nextInt(4) > 0 ? (taste + random.nextInt(50)) % goods : byRank[zipf(goods, random)];
                    graph.addEdge(customer, good, 1);
                }
            }
        }
    },
    /** Stars of all sizes, whose centres are joined at random. */
    STARS {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 1);
            int centres = n / 100;
            for (int v = 0; v < n; v++) {
                graph.addEdge(v, v < centres ? random.nextInt(centres) : zipf(centres, random), 1);
            }
        }
    },
    /** Triangles with weights of 1 to 100 on the vertices, mostly small, and of 1 to 101 on the edges. */
    WEIGHTED {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            Graph plain = TRIANGLES.generate(n);
            for (int v = 0; v < plain.vertices(); v++) {
                graph.addVertex(1 + zipf(100, random));
            }
            edges(plain, (u, v) -> graph.addEdge(u, v, 1 + random.nextInt(101)));
        }
    },
    /** A workload: scans of two to eight keys, from starts that follow Zipf's law. A key weighs as often as it is read. */
    SCANS {
        @Override
        void fill(GraphBuilder graph, int n, Random random) {
            graph.addVertices(n, 0);
            int[] byRank = permutation(n, random);
            for (int scan = 0; scan < 5 * n; scan++) {
                int start = byRank[zipf(n, random)];
                int[] keys = IntStream.range(start, Math.min(n, start + 2 + random.nextInt(7)))
                        .toArray();
                Arrays.stream(keys).forEach(key -> graph.addWeight(key, 1));
                graph.addGroup(keys, 1);
            }
        }
    };

    interface Pairs {
        void accept(int u, int v);
    }

    abstract void fill(GraphBuilder graph, int n, Random random);

    /** Generates a graph with about that many vertices. An edge that is drawn twice weighs 2. */
    Graph generate(int vertices) {
        GraphBuilder graph = Graph.builder();
        fill(graph, vertices, new Random(1));
        return graph.build();
    }

    String caseName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static void edges(Graph graph, Pairs pairs) {
        for (int u = 0; u < graph.vertices(); u++) {
            for (int i = 0; i < graph.degree(u); i++) {
                if (u < graph.neighbor(u, i)) {
                    pairs.accept(u, graph.neighbor(u, i));
                }
            }
        }
    }

    /** The edges of a lattice with as many dimensions as it takes to have that many points. */
    private static void lattice(int side, int points, Pairs pairs) {
        for (int v = 0; v < points; v++) {
            for (int stride = 1; stride < points; stride *= side) {
                if (v / stride % side + 1 < side) {
                    pairs.accept(v, v + stride);
                }
            }
        }
    }

    /** A rank below n, with odds close to 1 / (rank + 1). */
    private static int zipf(int n, Random random) {
        return (int) StrictMath.pow(n + 1, random.nextDouble()) - 1;
    }

    private static int[] permutation(int n, Random random) {
        List<Integer> values = new ArrayList<>(IntStream.range(0, n).boxed().toList());
        Collections.shuffle(values, random);
        return values.stream().mapToInt(value -> value).toArray();
    }
}
