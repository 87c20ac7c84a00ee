package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** What a whole process took. Processor time and resident size are sampled, and the size is known only on Linux. */
record Usage(double seconds, double cpuSeconds, long peakMegabytes, String output) {
    private static final int SAMPLE_MILLIS = 20;

    static Usage of(Path folder, List<String> command) {
        try {
            Path log = Files.createDirectories(folder).resolve("output.txt");
            long start = System.nanoTime();
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            Duration cpu = Duration.ZERO;
            long peak = 0;
            while (!process.waitFor(SAMPLE_MILLIS, TimeUnit.MILLISECONDS)) {
                cpu = process.info().totalCpuDuration().orElse(cpu);
                peak = Math.max(peak, peakKilobytes(process));
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            if (process.exitValue() != 0) {
                throw new IllegalStateException("A process in " + folder + " failed:\n" + Files.readString(log));
            }
            return new Usage(seconds, cpu.toMillis() / 1e3, peak / 1024, Files.readString(log));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    void print(String work) {
        System.out.printf(Locale.ROOT, "%-58s %.1f s; peak %d MB%n", work, seconds, peakMegabytes);
    }

    private static long peakKilobytes(Process process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException endedOrNotLinux) {
            return 0;
        }
    }
}
