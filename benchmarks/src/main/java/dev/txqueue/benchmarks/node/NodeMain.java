package dev.txqueue.benchmarks.node;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The child JVM. It reads one call a line, as a JSON array of the method's name and arguments, until its input ends. */
public final class NodeMain {

    /** Tells replies from what the JVM or a profiler prints. */
    static final String REPLY = "reply ";

    private NodeMain() {}

    public static void main(String[] args) {
        Node node = new LocalNode();
        try (BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            for (String call = calls.readLine(); call != null; call = calls.readLine()) {
                System.out.println(REPLY + answer(node, JsonMapper.shared().readTree(call)));
            }
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static String answer(Node node, JsonNode call) throws ReflectiveOperationException {
        Method method = Arrays.stream(Node.class.getMethods())
                .filter(candidate -> candidate.getName().equals(call.get(0).asString()))
                .findAny()
                .orElseThrow();
        Object[] arguments = new Object[method.getParameterCount()];
        Arrays.setAll(arguments, i -> JsonMapper.shared().treeToValue(call.get(i + 1), method.getParameterTypes()[i]));
        return JsonMapper.shared().writeValueAsString(method.invoke(node, arguments));
    }
}
