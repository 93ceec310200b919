// Times MALLET's samplers alone; _peers.py runs it. MALLET's own commands would add
// loading, Java's assertions and a log-likelihood every ten sweeps to the time.
//
// Arguments: polylingual|lda, topics, sweeps, seed, the sum of alpha, beta, folder.
// Files hold big-endian 32-bit integers. folder/words has the numbers of languages and
// documents, then for each language its vocabulary size and each part's length and
// words. folder/topics gets those words' topics, and folder/seconds the time as text.

import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.topics.PolylingualTopicModel;
import cc.mallet.types.*;
import cc.mallet.util.Randoms;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;

public class MalletRunner {
    static final List<LabelSequence> assignments = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        int topics = Integer.parseInt(args[1]);
        int sweeps = Integer.parseInt(args[2]);
        int seed = Integer.parseInt(args[3]);
        double alphaSum = Double.parseDouble(args[4]);
        double beta = Double.parseDouble(args[5]);
        Path folder = Path.of(args[6]);

        InstanceList[] parts = read(folder.resolve("words"));
        long nanoseconds = args[0].equals("lda")
            ? lda(parts[0], topics, sweeps, seed, alphaSum, beta)
            : polylingual(parts, topics, sweeps, seed, alphaSum, beta);

        Files.writeString(folder.resolve("seconds"), Double.toString(nanoseconds / 1e9));
        try (var out = new DataOutputStream(
                new BufferedOutputStream(Files.newOutputStream(folder.resolve("topics"))))) {
            for (LabelSequence part : assignments) {
                for (int i = 0; i < part.getLength(); i++) {
                    out.writeInt(part.getIndexAtPosition(i));
                }
            }
        }
    }

    // With one thread, MALLET samples in the caller's. Java's own threads are left out.
    static long cpuTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static InstanceList[] read(Path path) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
            InstanceList[] parts = new InstanceList[in.readInt()];
            int documents = in.readInt();
            for (int language = 0; language < parts.length; language++) {
                Alphabet alphabet = new Alphabet();
                for (int word = 0, size = in.readInt(); word < size; word++) {
                    alphabet.lookupIndex(Integer.toString(word));
                }
                parts[language] = new InstanceList(alphabet, null);
                for (int document = 0; document < documents; document++) {
                    int[] words = new int[in.readInt()];
                    for (int i = 0; i < words.length; i++) {
                        words[i] = in.readInt();
                    }
                    var sequence = new FeatureSequence(alphabet, words);
                    parts[language].add(new Instance(sequence, null, document, null));
                }
            }
            return parts;
        }
    }

    static long lda(InstanceList documents, int topics, int sweeps, int seed,
                    double alphaSum, double beta) throws IOException {
        var model = new ParallelTopicModel(topics, alphaSum, beta);
        model.setRandomSeed(seed);
        model.setNumThreads(1);
        model.setNumIterations(sweeps);
        model.setOptimizeInterval(0);
        model.setTopicDisplay(0, 0);
        model.printLogLikelihood = false;
        model.addInstances(documents);

        long start = cpuTime();
        model.estimate();
        long elapsed = cpuTime() - start;
        model.getData().forEach(document -> assignments.add(document.topicSequence));
        return elapsed;
    }

    static long polylingual(InstanceList[] parts, int topics, int sweeps, int seed,
                            double alphaSum, double beta) throws IOException {
        if (beta != PolylingualTopicModel.DEFAULT_BETA) {
            throw new IllegalArgumentException("The polylingual model fixes beta.");
        }
        var model = new PolylingualTopicModel(topics, alphaSum, new Randoms(seed)) {
            @Override
            public double modelLogLikelihood() {
                return 0;
            }

            int sweepsDone() {
                return iterationsSoFar - 1;
            }
        };
        model.setOptimizeInterval(0);
        model.setBurninPeriod(Integer.MAX_VALUE);
        model.setTopicDisplay(0, 0);
        model.addInstances(parts);

        long start = cpuTime();
        model.estimate(sweeps - 1);  // It runs one sweep more than it is asked for.
        long elapsed = cpuTime() - start;
        if (model.sweepsDone() != sweeps) {
            throw new IllegalStateException("MALLET ran " + model.sweepsDone() + " sweeps.");
        }
        for (int language = 0; language < parts.length; language++) {
            for (var document : model.getData()) {
                assignments.add(document.topicSequences[language]);
            }
        }
        return elapsed;
    }
}
