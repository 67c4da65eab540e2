package dev.curia.verification.performance;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.style.Styler;

/** Draws the page's charts. */
final class Charts {
  private static final Color[] COLOURS = {
    new Color(0x0072B2),
    new Color(0xE69F00),
    new Color(0x009E73),
    new Color(0xCC79A7),
    new Color(0x999999)
  };

  private Charts() {}

  static void draw(Figures figures, Path directory) throws IOException {
    CategoryChart rates = chart("Three durable replicas on two cores", "Thousands a second");
    List<String> work =
        List.of("1,024 writes in flight", "64 writes in flight", "1,024 reads in flight");
    Map<String, String> systems = new LinkedHashMap<>();
    systems.put("Curia", "curia.w1024 curia.w64 curia.r1024");
    systems.put("Aeron Cluster (writes batched)", "aeron.W1024 aeron.W64 aeron.r1024");
    systems.put("SOFAJRaft (batched)", "jraft.W1024 jraft.W64 jraft.R1024");
    systems.put("etcd", "etcd.w1024 etcd.w64 etcd.r1024");
    systems.forEach((system, names) -> rates.addSeries(system, work, values(figures, names, 1e-3)));
    save(rates, directory.resolve("throughput.png"));

    CategoryChart sites = chart("Sites 60 (AB), 80 (AC) and 130 ms (BC) apart", "Mean latency, ms");
    List<String> places = List.of("Client at A", "Client at B", "Client at C");
    Map<String, String> loads = new LinkedHashMap<>();
    loads.put("Writes", "sites.3.0.");
    loads.put("Reads", "sites.3.read.");
    loads.put("30% on one key", "sites.3.30.");
    loads.put("All on one key", "sites.3.100.");
    loads.forEach((load, name) ->
        sites.addSeries(load, places, values(figures, name + "0 " + name + "1 " + name + 2, 1)));
    sites.addSeries("Round trip to the nearest peer", places, Sites.NEAREST_MILLIS);
    save(sites, directory.resolve("sites.png"));
  }

  private static List<Long> values(Figures figures, String names, double scale) {
    return Stream.of(names.split(" ", -1))
        .map(name -> Math.round(figures.get(name) * scale))
        .toList();
  }

  private static CategoryChart chart(String title, String unit) {
    CategoryChart chart =
        new CategoryChartBuilder().width(820).height(380).title(title).yAxisTitle(unit).build();
    chart.getStyler().setPlotGridVerticalLinesVisible(false).setYAxisMin(0.0);
    chart
        .getStyler()
        .setSeriesColors(COLOURS)
        .setChartBackgroundColor(Color.WHITE)
        .setLegendPosition(Styler.LegendPosition.OutsideS)
        .setLegendLayout(Styler.LegendLayout.Horizontal);
    return chart;
  }

  private static void save(CategoryChart chart, Path file) throws IOException {
    Files.createDirectories(file.getParent());
    BitmapEncoder.saveBitmap(chart, file.toString(), BitmapEncoder.BitmapFormat.PNG);
  }
}
