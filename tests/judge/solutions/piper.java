// Follow each walk by recursion, and count those that run into themselves.
import java.io.*;

public class Main {
    static StringBuilder arrows = new StringBuilder();
    static byte[] state;
    static int cols, zones;

    static void walk(int cell) {
        char arrow = arrows.charAt(cell);
        int next = cell + (arrow == 'U' ? -cols : arrow == 'D' ? cols : arrow == 'L' ? -1 : 1);
        state[cell] = 1;
        if (state[next] == 1) zones++;
        if (state[next] == 0) walk(next);
        state[cell] = 2;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        cols = Integer.parseInt(in.readLine().split(" ")[1]);
        for (String row; (row = in.readLine()) != null;) arrows.append(row);
        state = new byte[arrows.length()];
        for (int cell = 0; cell < state.length; cell++)
            if (state[cell] == 0) walk(cell);
        System.out.println(zones);
    }
}
