// A splash screen, and then two trees: one of plain labels, and one that draws its rows. Its argument is the log.

import java.awt.*;
import java.nio.file.Path;
import javax.swing.*;
import javax.swing.tree.DefaultMutableTreeNode;

public class Catalog {
    static JTree tree(String name, String group, String... leaves) {
        DefaultMutableTreeNode root = new DefaultMutableTreeNode(), branch = new DefaultMutableTreeNode(group);
        root.add(branch);
        for (String leaf : leaves) branch.add(new DefaultMutableTreeNode(leaf));
        JTree tree = new JTree(root);
        tree.setRootVisible(false);
        tree.setRowHeight(30);
        tree.getAccessibleContext().setAccessibleName(name);
        tree.addTreeSelectionListener(event -> Orders.tell(name, tree.getLastSelectedPathComponent()));
        return tree;
    }

    static JComponent drawing(String words) {
        JComponent row = new JComponent() {
            @Override
            protected void paintComponent(Graphics pen) {
                ((Graphics2D) pen).setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
                pen.setFont(new Font(Font.SANS_SERIF, Font.PLAIN, 16));
                pen.drawString(words, 6, 20);
            }
        };
        row.setPreferredSize(new Dimension(140, 30));
        return row;
    }

    public static void main(String[] arguments) throws Exception {
        Orders.log = Path.of(arguments[0]);
        JWindow splash = new JWindow();
        splash.add(new JLabel("Loading"));
        splash.setSize(300, 200);
        splash.setVisible(true);
        Thread.sleep(2000);
        SwingUtilities.invokeLater(() -> {
            JTree drawn = tree("Drawn", "Kitchen", "Cooker", "Fridge");
            drawn.setCellRenderer((tree, value, chosen, open, leaf, row, focused) -> drawing(value.toString()));
            JFrame frame = new JFrame("Catalog");
            frame.setLayout(new GridLayout(1, 2));
            frame.add(new JScrollPane(tree("Plain", "Garden", "Bench", "Parasol")));
            frame.add(new JScrollPane(drawn));
            frame.setSize(480, 300);
            splash.dispose();
            frame.setVisible(true);
        });
    }
}
