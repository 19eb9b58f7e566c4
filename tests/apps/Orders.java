// An order form in Swing. Save appends what the form holds to the log that is its first argument.

import java.awt.*;
import java.nio.file.*;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;

public class Orders {
    static Path log;

    static void tell(String event, Object value) {
        String text = String.valueOf(value).replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        try {
            Files.writeString(log, "[\"" + event + "\", \"" + text + "\"]\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (java.io.IOException error) {
            throw new RuntimeException(error);
        }
    }

    static <T extends JComponent> T labelled(JPanel panel, String name, T field) {
        JLabel label = new JLabel(name);
        label.setLabelFor(field);
        panel.add(label);
        panel.add(field);
        return field;
    }

    static void show() {
        JFrame frame = new JFrame("Orders");
        JPanel form = new JPanel(new GridLayout(0, 2, 6, 6));
        JTextField customer = labelled(form, "Customer", new JTextField());
        labelled(form, "PIN", new JPasswordField("tulip-42"));
        JComboBox<String> city = labelled(form, "City", new JComboBox<>(new String[] {"Lille", "Oslo", "Porto"}));
        JSpinner boxes = labelled(form, "Boxes", new JSpinner(new SpinnerNumberModel(1, 1, 99, 1)));
        JCheckBox urgent = new JCheckBox("Urgent");
        form.add(urgent);
        JTextArea notes = new JTextArea(4, 20);
        notes.getAccessibleContext().setAccessibleName("Notes");
        JPanel first = new JPanel(new BorderLayout());
        first.add(form, BorderLayout.NORTH);
        first.add(new JScrollPane(notes));

        DefaultTableModel stock = new DefaultTableModel(new String[] {"Part", "Count"}, 0);
        for (int row = 1; row <= 60; row++) stock.addRow(new Object[] {"Part " + row, row * 3});
        JTable table = new JTable(stock);
        JList<String> carriers = new JList<>(new String[] {"Rail", "Road", "Sea"});
        JTabbedPane tabs = new JTabbedPane();
        tabs.add("Order", first);
        tabs.add("Stock", new JScrollPane(table));
        tabs.add("Carrier", new JScrollPane(carriers));

        JLabel status = new JLabel("Nothing saved");
        JButton save = new JButton("Save");
        save.addActionListener(event -> {
            tell("order", customer.getText() + "|" + city.getSelectedItem() + "|" + boxes.getValue() + "|" + urgent.isSelected() + "|" + notes.getText());
            tell("chosen", table.getSelectedRow() + "|" + carriers.getSelectedValue());
            status.setText("Saved for " + customer.getText());
        });
        JMenuItem rename = new JMenuItem("Rename..."), export = new JMenuItem("Export...");
        rename.addActionListener(event -> tell("name", JOptionPane.showInputDialog(frame, "New name", "Rename", JOptionPane.PLAIN_MESSAGE)));
        export.addActionListener(event -> {
            JFileChooser chooser = new JFileChooser();
            if (chooser.showSaveDialog(frame) == JFileChooser.APPROVE_OPTION) tell("exported", chooser.getSelectedFile());
        });
        JMenu file = new JMenu("File");
        file.add(rename);
        file.add(export);
        file.add("Manual").addActionListener(event -> {
            JFrame manual = new JFrame("Manual");
            manual.setBounds(600, 0, 200, 200);
            manual.setVisible(true);
        });
        frame.setJMenuBar(new JMenuBar());
        frame.getJMenuBar().add(file);
        JPanel foot = new JPanel();
        foot.add(status);
        foot.add(save);
        frame.add(tabs);
        frame.add(foot, BorderLayout.SOUTH);
        frame.setSize(480, 400);
        frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        frame.setVisible(true);
    }

    public static void main(String[] arguments) {
        log = Path.of(arguments[0]);
        SwingUtilities.invokeLater(Orders::show);
    }
}
